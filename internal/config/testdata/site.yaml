# A site with two queues.
queues:
  - name: refunds
    skills: {refunds: 2}      # each skill, at this level or above
    ring_timeout: 25s
    wrap_up: 5s
    max_wait: 15m
    music: local_stream://moh
  - name: orders
    skills: {orders: 1}
    retry_delay: 500ms
    max_wait_transfer: 9000 XML default
numbers:
  - {number: "5000", queue: refunds}
  - number: +442079460000
    menu: {prompt: /sounds/menu.wav, options: {"2": orders, "1": refunds}}
agents:
  - {id: agent-1001, endpoint: user/1001, skills: {refunds: 3, orders: 1}}
  - id: 007
    endpoint: user/1002
    skills:
      orders: 1
