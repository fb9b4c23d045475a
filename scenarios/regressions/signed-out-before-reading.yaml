title: A person keeps the mail of a display name that they never read under before signing out
engines:
  east: {person: Ada}
  west: {person: Bo}
steps:
  - rename: {who: Ada, name: Lovelace}
  - settle
  - send: {by: Bo, to: Lovelace, as: m1}
  - settle
  - crash: east
  - start: {engine: east, person: Cy}
  - crash: east
  - start: {engine: east, person: Ada}
  - list: {by: Ada}
    expect: [m1]
