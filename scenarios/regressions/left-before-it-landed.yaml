title: A message whose recipient leaves before it lands shows as undelivered
engines:
  west: {person: Bo}
  north: {person: Ada}
steps:
  - join: {agent: a, engine: west, name: scout}
  - settle
  - send: {by: Ada, to: scout, as: arrived}
  - settle
  - send: {by: Ada, to: scout, as: late}
  - leave: a
  - settle
  - undelivered: {by: Ada}
    expect: {late: [scout]}
