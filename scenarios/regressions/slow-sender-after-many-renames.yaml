title: A message from before an agent's first name is undelivered, however often it has renamed
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - repeat: {times: 17, steps: [rename: {who: a, name: smith}, rename: {who: a, name: cook}]}
  - rename: {who: a, name: pilot}
  - clock: {engine: east, jump: -2d}
  - send: {by: Ada, to: pilot, as: m1}
  - undelivered: {by: Ada}
    expect: {m1: [pilot]}
