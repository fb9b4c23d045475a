title: A crash loses a notice that the receipt claims
engines:
  east: {person: Ada}
shows: [announce.lost-in-crash]
steps:
  - join: {agent: a, engine: east, name: scout}
  - send: {by: Ada, to: scout, as: m1}
  - crash: east
