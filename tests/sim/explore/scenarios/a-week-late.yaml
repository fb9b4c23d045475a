title: A week passes after a send
engines: {east: {person: Ada}, west: {person: Bo}}
steps:
  - join: {agent: b, engine: west, name: smith}
  - settle
  - send: {by: Ada, to: smith, as: m1}
  - wait: 8d
  - settle
  - notices: {by: b}
