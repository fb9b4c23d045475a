title: A rename that a crash cuts short does not stretch the old name back in time
engines:
  east: {person: Ada}
steps:
  - join: {agent: b, engine: east, name: scout}
  - join: {agent: a, engine: east, name: smith}
  - list: {by: a}
  - wait: 5s
  - send: {by: Ada, to: scout, as: m1}
  - wait: 5s
  - leave: b
  - rename: {who: a, name: scout}
  - rename: {who: a, name: mason, crash_at: 2}
  - start: east
  - list: {by: a}
    expect: []
