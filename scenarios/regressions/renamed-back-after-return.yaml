title: A returning agent that takes its old name again keeps the name between
about: The old name's open period was taken for a rename that was already recorded.
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - leave: a
  - join: {agent: a, engine: east, name: pilot}
  - send: {by: Ada, to: pilot, as: m1}
  - wait: 5s
  - rename: {who: a, name: scout}
  - list: {by: a}
    expect: [m1]
