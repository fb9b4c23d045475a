title: A message that was read is not undelivered when a rename overtakes its receipt
engines:
  east: {person: Ada}
  west: {person: Bo, skew: -5s}
steps:
  - join: {agent: a, engine: west, name: scout}
  - settle
  - wait: 1m
  - send: {by: Ada, to: scout, as: m1}
  - settle
  - link: {manual: true}
  - read: {by: a, id: m1}
  - rename: {who: a, name: pilot}
  - land: {to: east, presence: west}
    expect: true
  - undelivered: {by: Ada}
    expect: {}
