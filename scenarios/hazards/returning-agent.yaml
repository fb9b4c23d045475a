title: A returning agent lists mail sent to its name's later holder
engines:
  east: {person: Ada}
shows: [name.returning-agent]
steps:
  - join: {agent: a, engine: east, name: scout}
  - leave: a
  - join: {agent: b, engine: east, name: scout}
  - wait: 2s
  - send: {by: Ada, to: scout, as: m1}
  - join: {agent: a, engine: east, name: ranger}
