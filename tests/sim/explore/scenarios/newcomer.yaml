title: A device starts for the first time while a message is on its way
engines: {east: {person: Ada}, west: {person: Bo, late: true}}
steps:
  - send: {by: Ada, to: "*", as: m1}
  - start: west
  - join: {agent: b, engine: west, name: smith}
  - settle
  - notices: {by: b}
