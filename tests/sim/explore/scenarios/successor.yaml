title: An agent comes back for a moment, finds a message and leaves it unread, and another joins
engines: {east: {person: Ada}, west: {person: Bo}}
steps:
  - join: {agent: a, engine: west, name: scout}
  - settle
  - leave: a
  - send: {by: Ada, to: scout, as: m1}
  - settle
  - join: {agent: a, engine: west, name: scout}
  - list: {by: a}
  - leave: a
  - join: {agent: b, engine: west, name: smith}
  - settle
