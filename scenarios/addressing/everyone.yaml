title: '"*" is listed by later joiners, and announced only to those who are there'
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - send: {by: Ada, to: "*", as: m1}
  - wait: 1m
  - join: {agent: b, engine: east, name: smith}
  - notices: {by: a}
    expect: [m1]
  - notices: {by: b}
    expect: []
  - list: {by: b}
    expect: [m1]
  - list: {by: b, to: smith}
    expect: []
  - list: {by: Ada}
    expect: []
