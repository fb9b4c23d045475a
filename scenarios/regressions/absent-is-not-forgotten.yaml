title: Mail is not shown as undelivered while its recipient's presence file is being replaced
engines:
  east: {person: Ada}
  west: {person: Bo}
steps:
  - send: {by: Ada, to: Bo, as: m1}
  - settle
  - link: {gap: 100%, delay: 100ms}
  - join: {agent: a, engine: west, name: scout}
  - wait: 150ms
  - who: {by: Ada}
    expect: [Ada]
  - undelivered: {by: Ada}
    expect: {}
