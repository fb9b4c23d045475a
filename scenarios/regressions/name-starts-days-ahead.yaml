title: A message to a name that starts over a day ahead of the sender's clock shows as undelivered
engines:
  east: {person: Ada, skew: +2d}
  west: {person: Bo}
steps:
  - join: {agent: a, engine: east, name: mason}
  - settle
  - send: {by: Bo, to: mason, as: m1}
  - undelivered: {by: Bo}
    expect: {m1: [mason]}
