title: A message that a rename took back is undelivered, also after its recipient has left
engines:
  east: {person: Ada, skew: +1m}
  west: {person: Bo}
steps:
  - join: {agent: a, engine: west, name: scout}
  - settle
  - send: {by: Ada, to: scout, as: m1}
  - settle
  - rename: {who: a, name: pilot}
  - leave: a
  - settle
  - undelivered: {by: Ada}
    expect: {m1: [scout]}
