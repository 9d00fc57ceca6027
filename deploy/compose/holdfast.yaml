# The api service applies this file, and again whenever it changes.
queues:
  - {name: support, wrap_up: 5s}
numbers:
  - {number: "5000", queue: support}
agents:
  - {id: agent-1001, endpoint: sofia/gateway/proxy/1001}
  - {id: agent-1002, endpoint: sofia/gateway/proxy/1002}
