title: A message that was read is not undelivered because its receipt lies past the first 256
engines:
  east: {person: Bo}
  west: {person: Ada}
steps:
  - send: {by: Bo, to: Ada, as: m1}
  - settle
  - rename: {who: Ada, name: Ann}
  - read: {by: Ada, id: m1}
  - crowd: {engine: east, id: m1, count: 256}
  - damage: {who: Ada}
  - list: {by: Ada}
  - settle
  - undelivered: {by: Bo}
    expect: {}
