queues:
  - {name: refunds, skills: {refunds: 2}, ring_timeout: 4s, wrap_up: 2s, max_wait: 1m}
  - {name: orders, skills: {orders: 1}, ring_timeout: 4s, wrap_up: 1s, max_wait: 1m}
numbers:
  - {number: "5000", queue: refunds}
  - number: "5001"
    menu: {prompt: menu.wav, options: {"1": refunds, "2": orders}}
