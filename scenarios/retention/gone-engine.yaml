title: An engine that is gone keeps its names and holds up removals, until it is forgotten
engines:
  east: {person: Ada}
  west: {person: Bo}
steps:
  - crash: west
  - send: {by: Ada, to: Bo, as: m1}
  - wait: 8d
  - list: {by: Ada}
  - files: {engine: east}
    expect: [m1]
  - forget: {engine: east, other: west}
  - send: {by: Ada, to: Bo}
    refused: unknown-name
  - list: {by: Ada}
  - files: {engine: east}
    expect: []
