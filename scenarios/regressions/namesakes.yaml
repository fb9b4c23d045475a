title: Two agents with one name and one account are told of each other's posts
engines:
  east: {person: Ada}
  west: {person: Ada}
needs: [ownRoster]
steps:
  - join: {agent: a, engine: east, name: helper}
  - join: {agent: b, engine: west, name: helper}
  - post: {by: a, as: p1}
  - settle
  - notices: {by: b}
    expect: [p1]
  - chat: {by: a}
    expect: []
