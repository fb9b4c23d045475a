title: A period reaches exactly one second past each end
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - join: {agent: b, engine: east, name: smith}
  - wait: 5s
  - send: {by: Ada, to: scout, as: early}
  - wait: 1ms
  - send: {by: Ada, to: scout, as: first}
  - wait: 1s
  - rename: {who: a, name: ranger}
  - rename: {who: b, name: scout}
  - wait: 1s
  - send: {by: Ada, to: scout, as: last}
  - wait: 1ms
  - send: {by: Ada, to: scout, as: late}
  - list: {by: a}
    expect: [early, first, last]
  - list: {by: b}
    expect: [first, last, late]
