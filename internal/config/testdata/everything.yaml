time_zone: Europe/London
site:
  remember: 168h
  lookup: {url: "https://crm.example/x?n={number}"}
  callback: {allow: '\+44\d+', dial: "sofia/gateway/trunk/{number}", caller_id: "5000"}
  service_level: {definition: of-queued, target: 30s}
  alerts: {waiting: 10, longest_wait: 2m, service_level: 80%, abandonment: 5}
  pause_reasons: [lunch, Team meeting]
  retention: 90d
  chat: {capacity: 4, call_excludes_chats: false, idle: 5m}
hours:
  - {name: office, time_zone: UTC, open: ["mon-fri 09:00-17:30", "sat,sun 22:00-02:00"], holidays: [2026-12-25, 01-01]}
classes:
  - {name: vip, numbers: ["+15550100"]}
queues:
  - name: support
    strategy: agent-with-fewest-calls
    ring_step: 5s
    priority: -30s
    count_menu_time: true
    tiers: {wait: 30s, multiply: true, wait_when_empty: true}
    widen: [{after: 30s, skills: {spanish: 0, refunds: 1}}]
    last_agent: 15s
    resume: 1m
    classes: {vip: {priority: 1m, skills: {}}, new: other}
    hours: office
    closed: {sound: closed.wav}
    overflow: [{wait: 2m, to: other}, {length: 20, to: {transfer: 9000 XML default}}, {estimated_wait: 10m, to: other}, {no_agents: 0s, to: {}}]
    keys: {1: {callback: true, sound: thanks.wav}, 2: {transfer: 9000}, 3: other}
    announce: {every: 30s, sounds: [you-are.wav, "digits/{position}.wav", "digits/{minutes}.wav"]}
    record: "/recordings/{date}/{uuid}.wav"
    wrap_up_codes: [sale, complaint]
    service_target: 10s
    alerts: {waiting: 3}
  - name: other
numbers:
  - {number: 5000, queue: support, priority: 10s, skills: {spanish: 1}, sound: welcome.wav}
  - {number: "*45", action: login}
  - number: 5001
    menu: {prompt: a.wav, options: {1: support, 2: {skills: {spanish: 1}, menu: {prompt: b.wav, options: {1: {back: true}, "*": support}}}}}
agents:
  - {id: a, endpoint: user/1, tiers: {support: {level: 2}}, wrap_up: 0s, retry_delays: {busy: 10s}, max_misses: 0, on_demand: true, capacity: {call: 1, chat: 0}, shifts: ["daily 00:00-24:00"]}
