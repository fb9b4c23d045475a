title: An agent's first name is held from its session's start, and kept while it is away
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - send: {by: Ada, to: scout, as: m1}
  - leave: a
  - wait: 5s
  - join: {agent: b, engine: east, name: scout}
  - list: {by: b}
    expect: []
  - leave: b
  - join: {agent: a, engine: east, name: scout}
  - list: {by: a}
    expect: [m1]
