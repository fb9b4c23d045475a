title: A file that is empty, then half-written, then whole is announced once
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - plant: {engine: east, as: m1, text: ""}
  - list: {by: a}
    expect: []
  - plant: {engine: east, id: m1, text: '{"from":"x","ki'}
  - crash: east
  - start: east
  - plant: {engine: east, id: m1, text: '{"from":"x","kind":"agent","at":$stamp,"body":"hi","to":"*"}'}
  - notices: {by: a}
    expect: [m1]
