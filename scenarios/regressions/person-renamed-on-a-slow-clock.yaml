title: Mail that a person misses by renaming on a slow clock shows as undelivered
engines:
  east: {person: Cy}
  north: {person: Bo}
steps:
  - clock: {engine: east, jump: -2s}
  - send: {by: Bo, to: Cy, as: m1}
  - rename: {who: Cy, name: Cyrus}
  - list: {by: Cy}
  - settle
  - undelivered: {by: Bo}
    expect: {m1: [Cy]}
