title: Exactly seven days old, or one day ahead, survives; alone, a device goes by its own clock
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - send: {by: Ada, to: scout, as: m1}
  - post: {by: Ada, as: p1}
  - wait: 7d
  - plant: {engine: east, as: day, stamp: +1d, text: '{"from":"x","kind":"agent","at":$stamp,"body":"hi","to":"*"}'}
  - plant: {engine: east, as: more, stamp: +1d 1ms, text: '{"from":"x","kind":"agent","at":$stamp,"body":"hi","to":"*"}'}
  - list: {by: a}
    expect: [m1, day]
  - wait: 1ms
  - unread: {by: a, id: day}
  - files: {engine: east}
    expect: [p1, day]
  - chat: {by: a, since: 0}
    expect: []
  - files: {engine: east}
    expect: [day]
