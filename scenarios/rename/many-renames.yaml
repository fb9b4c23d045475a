title: A name record never outgrows 64 KB by the module's own writes
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - damage: {who: a, size: 65000}
  - send: {by: Ada, to: scout, as: m1}
  - repeat:
      times: 20
      steps:
        - rename: {who: a, name: ranger}
        - rename: {who: a, name: pilot}
  - list: {by: a}
    expect: [m1]
