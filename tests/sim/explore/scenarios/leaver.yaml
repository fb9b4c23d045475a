title: An agent renames and leaves while messages are sent to it
engines: {east: {person: Ada}, west: {person: Bo}}
allow_refusals: true
steps:
  - join: {agent: a, engine: west, name: scout}
  - settle
  - send: {by: Ada, to: scout, as: m1}
  - rename: {who: a, name: ranger}
  - wait: 5s
  - send: {by: Ada, to: scout, as: m2}
  - leave: a
  - settle
  - who: {by: Ada}
