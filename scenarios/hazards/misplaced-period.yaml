title: An agent that joins on a fast clock misses its mail once the clock is set right
engines:
  east: {person: Ada, skew: +1h}
shows: [clock.misplaced-period]
steps:
  - join: {agent: a, engine: east, name: scout}
  - clock: {engine: east, jump: -1h}
  - send: {by: Ada, to: scout, as: m1}
