title: A person keeps a display name that they never read under
about: The middle name was never recorded, so its mail was lost and the person's own looked foreign.
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - rename: {who: Ada, name: Bea}
  - send: {by: a, to: Bea, as: got}
  - send: {by: Ada, to: "*", as: sent}
  - wait: 5s
  - rename: {who: Ada, name: Cy}
  - list: {by: Ada}
    expect: [got]
  - list: {by: Ada, sent: true}
    expect: [sent]
