title: A person's other device does not take a name's earlier holder for the recipient
engines:
  east: {person: Ada}
  west: {person: Bo}
  north: {person: Ada}
steps:
  - join: {agent: a, engine: west, name: scout}
  - rename: {who: a, name: pilot}
  - settle
  - wait: 5s
  - link: {manual: true}
  - join: {agent: b, engine: east, name: scout}
  - send: {by: Ada@east, to: scout, as: m1}
  - land: {to: north, id: m1}
    expect: true
  - undelivered: {by: Ada@north}
    expect: {}
