title: A file that the clock hid is announced when the clock admits it
engines:
  east: {person: Ada}
  west: {person: Bo}
steps:
  - join: {agent: a, engine: east, name: scout}
  - plant: {engine: west, as: m1, stamp: +3d, text: '{"from":"x","kind":"agent","at":$stamp,"body":"hi","to":"*"}'}
  - wait: 1d 23h 59m 59.999s
  - notices: {by: a}
    expect: []
  - wait: 1ms
  - notices: {by: a}
    expect: [m1]
