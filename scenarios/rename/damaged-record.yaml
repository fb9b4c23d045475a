title: A name record that is damaged or past 64 KB starts again from the current name
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - join: {agent: b, engine: east, name: smith}
  - send: {by: Ada, to: [scout, smith], as: m1}
  - rename: {who: a, name: ranger}
  - rename: {who: b, name: mason}
  - damage: {who: a}
  - damage: {who: b, size: 65536}
  - list: {by: a}
    expect: []
  - list: {by: b}
    expect: [m1]
  - damage: {who: b, size: 66000}
  - names: {by: b}
    expect: [mason]
