title: An agent that joined on a fast clock gets its mail once the clock is set right
engines:
  east: {person: Ada, skew: +1h}
needs: [ownRoster]
steps:
  - join: {agent: a, engine: east, name: scout}
  - clock: {engine: east, jump: -1h}
  - send: {by: Ada, to: scout, as: m1}
  - list: {by: a}
    expect: [m1]
