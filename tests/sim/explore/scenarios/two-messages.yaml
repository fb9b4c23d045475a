title: Two messages, a second apart
engines: {east: {person: Ada}, west: {person: Bo}}
steps:
  - join: {agent: b, engine: west, name: smith}
  - settle
  - send: {by: Ada, to: smith, as: m1}
  - wait: 1s
  - send: {by: Ada, to: smith, as: m2}
  - settle
  - notices: {by: b}
