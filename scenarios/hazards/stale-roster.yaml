title: A sender with a stale roster addresses a name that was given up
engines:
  east: {person: Ada}
  west: {person: Bo}
shows: [roster.stale]
steps:
  - rename: {who: Bo, name: Bea}
  - send: {by: Ada, to: Bo, as: m1}
