title: Week-old mail that arrived is not undelivered to a sender whose clock is slow
engines:
  east: {person: Ada}
  west: {person: Bo}
steps:
  - join: {agent: a, engine: west, name: scout}
  - settle
  - send: {by: Ada, to: scout, as: m1}
  - settle
  - list: {by: a}
    expect: [m1]
  - wait: 1m
  - rename: {who: a, name: pilot}
  - wait: 7d 2h
  - clock: {engine: east, jump: -1d}
  - rename: {who: a, name: third}
  - settle
  - undelivered: {by: Ada}
    expect: {}
