title: A name changes hands in the millisecond of a send
engines:
  east: {person: Ada}
shows: [name.taken-for-own]
steps:
  - join: {agent: a, engine: east, name: scout}
  - send: {by: a, to: Ada, as: m1}
  - leave: a
  - join: {agent: b, engine: east, name: scout}
