title: A third engine lists while a message and its receipt are on their way
engines: {east: {person: Ada}, west: {person: Bo}, north: {person: Cy}}
steps:
  - join: {agent: b, engine: west, name: smith}
  - settle
  - send: {by: Ada, to: smith, as: m1}
  - list: {by: Cy}
