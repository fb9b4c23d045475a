title: A slow clock gives mail to the name's previous holder
engines:
  east: {person: Ada}
  west: {person: Bo, skew: -3s}
shows: [skew.wrong-holder]
steps:
  - join: {agent: a, engine: east, name: scout}
  - rename: {who: a, name: ranger}
  - join: {agent: b, engine: east, name: scout}
  - wait: 3s
  - send: {by: Bo, to: scout, as: m1}
