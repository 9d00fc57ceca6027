# The demo adds a time_zone in which it is the middle of the afternoon.
site:
  pause_reasons: [break, lunch, training, meeting]
  alerts: {waiting: 5, longest_wait: 90s, service_level: 70, abandonment: 10}
  callback: {allow: '\+1\d{3}55501\d\d', dial: "sofia/internal/{number}@phones.invalid"}
  chat: {capacity: 0, call_excludes_chats: false}
queues:
  - name: refunds
    skills: {refunds: 2}
    wrap_up: 10s
    wrap_up_codes: [refunded, replaced, declined, follow-up]
    classes: {vip: {priority: 1m}}
    max_wait: 6m
    max_wait_transfer: 9000 XML public
    keys: {1: {callback: true}}
    record: "{uuid}.wav"
  - name: orders
    skills: {orders: 1}
    strategy: specialists-last
    wrap_up: 8s
    wrap_up_codes: [placed, changed, tracked, cancelled]
    closed: {sound: closed.wav}
    record: "{uuid}.wav"
  - name: billing
    skills: {billing: 1}
    wrap_up: 10s
    wrap_up_codes: [paid, explained, disputed]
    service_target: 30s
  - name: spanish
    skills: {spanish: 1}
    wrap_up: 8s
    wrap_up_codes: [placed, changed, tracked, cancelled]
    service_target: 30s
    overflow: [{wait: 1m, to: orders}]
  # The widget's chats go to whoever is at the desk, or else to a simulated agent.
  - name: website
    skills: {website: 1}
    bot: {}
    ring_timeout: 45s
    wrap_up_codes: [answered, follow-up]
    overflow: [{no_agents: 0s, to: orders}, {wait: 30s, to: orders}]
gateways:
  - {name: web, kind: widget, queue: website, title: Example shop, greeting: "Hello! Ask about a parcel, a return or a refund, or ask for a person."}
departments:
  - {name: warehouse, queue: orders}
  - {name: finance, queue: refunds}
analytics:
  menus: {5001/1: refund, 5001/2: delivery}
  rules:
    - {name: poor_rating, on: rating, when: rating <= 2, weight: -60}
    - {name: large_order, on: order, when: amount >= 100, value: amount}
classes:
  - {name: vip, numbers: ["+12025550100", "+12025550101", "+12125550100", "+13125550100", "+14155550100", "+16175550100"]}
numbers:
  - {number: "5000", queue: refunds}
  - number: "5001"
    menu: {prompt: menu.wav, options: {"1": refunds, "2": orders}}
  - {number: "5002", queue: billing}
  - {number: "5003", queue: spanish}
x-shifts:
  - &early ["daily 06:00-14:00"]
  - &day ["daily 08:00-20:00"]
  - &night ["daily 20:00-08:00"]
x-writer: &writer {capacity: {call: 0, chat: 3}, skills: {refunds: 2, orders: 2, billing: 1}}
agents:
  - {id: agent-1001, endpoint: sofia/internal/1001@phones.invalid, skills: {refunds: 3, website: 1}, capacity: {chat: 4}, shifts: *day}
  - {id: agent-1002, endpoint: sofia/internal/1002@phones.invalid, skills: {refunds: 3}, shifts: *day}
  - {id: agent-1003, endpoint: sofia/internal/1003@phones.invalid, skills: {refunds: 2}, shifts: *day}
  - {id: agent-1004, endpoint: sofia/internal/1004@phones.invalid, skills: {refunds: 2}, shifts: *day}
  - {id: agent-1005, endpoint: sofia/internal/1005@phones.invalid, skills: {refunds: 3}, shifts: *day}
  - {id: agent-1006, endpoint: sofia/internal/1006@phones.invalid, skills: {orders: 3}, shifts: *day}
  - {id: agent-1007, endpoint: sofia/internal/1007@phones.invalid, skills: {orders: 2}, shifts: *day}
  - {id: agent-1008, endpoint: sofia/internal/1008@phones.invalid, skills: {orders: 2, refunds: 1}, shifts: *day}
  - {id: agent-1009, endpoint: sofia/internal/1009@phones.invalid, skills: {orders: 1}, shifts: *day}
  - {id: agent-1010, endpoint: sofia/internal/1010@phones.invalid, skills: {orders: 1}, shifts: *day}
  - {id: agent-1011, endpoint: sofia/internal/1011@phones.invalid, skills: {orders: 3}, shifts: *day}
  - {id: agent-1012, endpoint: sofia/internal/1012@phones.invalid, skills: {orders: 2, spanish: 3}, shifts: *day}
  - {id: agent-1013, endpoint: sofia/internal/1013@phones.invalid, skills: {orders: 1, spanish: 2}, shifts: *day}
  - {id: agent-1014, endpoint: sofia/internal/1014@phones.invalid, skills: {orders: 2, spanish: 1}, shifts: *day}
  - {id: agent-1015, endpoint: sofia/internal/1015@phones.invalid, skills: {billing: 3}, shifts: *day}
  - {id: agent-1016, endpoint: sofia/internal/1016@phones.invalid, skills: {billing: 2}, shifts: *day}
  - {id: agent-1017, endpoint: sofia/internal/1017@phones.invalid, skills: {billing: 1}, shifts: *day}
  - {id: agent-1018, endpoint: sofia/internal/1018@phones.invalid, skills: {billing: 2, orders: 1}, shifts: *day}
  - {id: agent-1019, endpoint: sofia/internal/1019@phones.invalid, skills: {billing: 1, orders: 1}, shifts: *day}
  - {id: agent-1020, endpoint: sofia/internal/1020@phones.invalid, skills: {refunds: 3, orders: 1}, shifts: *early}
  - {id: agent-1021, endpoint: sofia/internal/1021@phones.invalid, skills: {refunds: 2, billing: 1}, shifts: *early}
  - {id: agent-1022, endpoint: sofia/internal/1022@phones.invalid, skills: {orders: 2, spanish: 2}, shifts: *early}
  - {id: agent-1023, endpoint: sofia/internal/1023@phones.invalid, skills: {refunds: 2, orders: 2, billing: 1}, shifts: *night}
  - {id: agent-1024, endpoint: sofia/internal/1024@phones.invalid, skills: {refunds: 2, orders: 1, spanish: 2}, shifts: *night}
  - {id: agent-1025, endpoint: sofia/internal/1025@phones.invalid, skills: {refunds: 2, orders: 1, billing: 2}, shifts: *night}
  - {id: supervisor-1, endpoint: sofia/internal/2001@phones.invalid}
  - {<<: *writer, id: agent-1026, shifts: *day}
  - {<<: *writer, id: agent-1027, shifts: *day}
  - {<<: *writer, id: agent-1028, shifts: *day}
  - {<<: *writer, id: agent-1029, shifts: *night}
  - {<<: *writer, id: agent-1030, shifts: *day}
  - {<<: *writer, id: agent-1031, shifts: *night}
