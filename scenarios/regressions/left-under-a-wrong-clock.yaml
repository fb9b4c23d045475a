title: Mail that had arrived is not undelivered if its reader leaves under a wrong clock
engines:
  east: {person: Cy}
  west: {person: Bo}
steps:
  - join: {agent: b, engine: east, name: scout}
  - send: {by: Cy, to: scout, as: m6}
  - list: {by: b}
  - clock: {engine: east, jump: +8d}
  - leave: b
  - clock: {engine: east, jump: -2d}
  - undelivered: {by: Cy}
    expect: {}
