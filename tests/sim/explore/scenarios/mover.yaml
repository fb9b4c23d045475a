title: An agent is told of a message on one engine, and reads it on another
engines: {east: {person: Ada}, west: {person: Bo}}
steps:
  - join: {agent: b, engine: west, name: smith}
  - send: {by: Ada, to: "*", as: m1}
  - settle
  - leave: b
  - join: {agent: b, engine: east, name: smith}
  - read: {by: b, id: m1}
