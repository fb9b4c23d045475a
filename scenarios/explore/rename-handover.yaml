title: A name changes hands while a message to it is on its way
about: The sender may or may not have heard that the name was given up.
engines:
  east: {person: Ada}
  west: {person: Bo}
  north: {person: Cy}
allow_refusals: true
steps:
  - join: {agent: a, engine: west, name: scout}
  - settle
  - rename: {who: a, name: ranger}
  - wait: 2s
  - send: {by: Ada, to: scout, as: m1}
  - settle
  - join: {agent: b, engine: north, name: scout}
