title: A send to a name that was just given up shows as undelivered
engines:
  east: {person: Ada}
  west: {person: Bo}
needs: [ownRoster]
steps:
  - join: {agent: a, engine: west, name: scout}
  - settle
  - partition: [[east]]
  - rename: {who: a, name: pilot}
  - wait: 2s
  - send: {by: Ada, to: scout, as: m1}
  - heal
  - settle
  - undelivered: {by: Ada}
    expect: {m1: [scout]}
