title: Two messages reach an agent in any order, and each is announced once
engines:
  east: {person: Ada}
  west: {person: Bo}
steps:
  - join: {agent: b, engine: west, name: smith}
  - settle
  - send: {by: Ada, to: smith, as: m1}
  - send: {by: Ada, to: smith, as: m2}
  - settle
  - notices: {by: b}
    expect: [m1, m2]
