title: A person who takes a display name inherits its mail
engines:
  east: {person: Ada}
  west: {person: Bo}
  north: {person: Cy}
shows: [name.person-inherits]
steps:
  - send: {by: Cy, to: Bo, as: m1}
  - wait: 2s
  - rename: {who: Ada, name: Bo}
