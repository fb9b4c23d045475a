title: A message is announced once, whatever befalls it
about: The third engine can get the receipt before the message.
engines:
  east: {person: Ada}
  west: {person: Bo}
  north: {person: Cy}
steps:
  - join: {agent: b, engine: west, name: smith}
  - settle
  - send: {by: Ada, to: smith, as: m1}
  - settle
  - notices: {by: b}
    expect: [m1]
