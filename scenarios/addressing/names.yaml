title: Names are compared exactly, after Unicode normalisation
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: "Jos\u00e9"}
  - join: {agent: b, engine: east, name: 007}
  - send: {by: Ada, to: "Jose\u0301", as: m1}
  - send: {by: Ada, to: [007, 007, "Jos\u00e9"], as: m2}
  - send: {by: Ada, to: "jos\u00e9"}
    refused: unknown-name
  - send: {by: Ada, to: []}
    refused: no-recipients
  - rename: {who: a, name: "*"}
    refused: bad-name
  - join: {agent: c, engine: east, name: "two\nlines"}
    refused: bad-name
  - list: {by: a}
    expect: [m1, m2]
  - list: {by: b}
    expect: [m2]
