title: A lone device takes a namesake's expired file for that of a forgotten engine's agent
about: >
  A file does not say which engine wrote it, and a name period has no account. So b's message passes
  for one that A sent under its earlier name.
engines:
  east: {person: Ada}
  west: {person: Bo}
  north: {person: Bo}
steps:
  - join: {agent: b, engine: east, name: smith}
  - join: {agent: A, engine: north, name: scout}
  - leave: A
  - join: {agent: A, engine: north, name: mason, account: ada}
  - rename: {who: b, name: scout}
  - send: {by: b, to: "*", as: m1}
  - crash: east
  - forget: {engine: north, other: east}
  - settle
  - crash: north
  - forget: {engine: west, other: north}
  - wait: 7d
  - list: {by: Bo@west}
  - files: west
    expect: []
