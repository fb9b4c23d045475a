title: A message is removed once it has been announced
engines: {east: {person: Ada}, west: {person: Bo}}
steps:
  - join: {agent: b, engine: west, name: smith}
  - settle
  - send: {by: Ada, to: smith, as: m1}
  - settle
  - notices: {by: b}
  - delete: {engine: east, id: m1}
  - settle
  - notices: {by: b}
