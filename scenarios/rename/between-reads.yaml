title: The time between two reads reaches both names
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - join: {agent: b, engine: east, name: ranger}
  - send: {by: Ada, to: ranger, as: before}
  - wait: 5s
  - list: {by: a}
  - leave: a
  - wait: 5s
  - send: {by: Ada, to: ranger, as: between}
  - wait: 5s
  - leave: b
  - join: {agent: a, engine: east, name: ranger}
  - list: {by: a}
    expect: [between]
