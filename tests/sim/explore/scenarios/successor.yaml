title: An agent gets a message and leaves, and another joins
engines: {east: {person: Ada}, west: {person: Bo}}
steps:
  - join: {agent: a, engine: west, name: scout}
  - settle
  - rename: {who: Bo, name: Bob}
  - send: {by: Ada, to: scout, as: m1}
  - settle
  - leave: a
  - join: {agent: b, engine: west, name: smith}
  - settle
  - names: {by: Bo}
