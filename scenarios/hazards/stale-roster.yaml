title: A sender whose roster is out of date reaches the name's next holder
engines:
  east: {person: Ada}
  west: {person: Bo}
needs: [ownRoster]
shows: [roster.stale]
steps:
  - join: {agent: a, engine: west, name: scout}
  - settle
  - partition: [[east]]
  - rename: {who: a, name: pilot}
  - join: {agent: b, engine: west, name: scout}
  - wait: 2s
  - send: {by: Ada, to: scout, as: m1}
