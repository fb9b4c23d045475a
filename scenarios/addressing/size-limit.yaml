title: A file of exactly 64 KB is a message, and one byte more is not
about: The rest of this message takes 84 bytes, and a quote takes two.
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - send: {by: Ada, to: "*", body: {repeat: x, times: 65452}, as: full}
  - send: {by: Ada, to: "*", body: {repeat: x, times: 65453}}
    refused: too-large
  - post: {by: Ada, body: {repeat: '"', times: 33000}}
    refused: too-large
  - plant: {engine: east, as: over, size: 65537, text: '{"from":"x","kind":"agent","at":$stamp,"body":"hi","to":"*"}'}
  - redeliver: {id: over, to: east}
  - list: {by: a}
    expect: [full]
  - notices: {by: a}
    expect: [full]
