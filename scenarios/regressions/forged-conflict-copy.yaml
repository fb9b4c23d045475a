title: A receipt is put back within the hour, even if a conflict copy has an earlier stamp
about: The copy looks like another device's, which would put the receipt back at once. None does.
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: smith}
  - send: {by: Ada, to: smith, as: m1}
  - plant: {engine: east, folder: receipts, id: m1, name: agent-a.json.conflict1, text: '{"key":"agent-a","name":"smith","notifiedAt":$stamp}'}
  - plant: {engine: east, folder: receipts, id: m1, name: agent-a.json.conflict2, text: '{"key":"agent-a","name":"smith","readAt":$stamp}'}
  - delete: {engine: east, folder: receipts, id: m1, name: agent-a.json}
  - receipts: {by: Ada, id: m1}
    expect: {}
  - wait: 1h
  - receipts: {by: Ada, id: m1}
    expect: {smith: [notified]}
