title: The filters of list, and taking a read mark off
engines:
  east: {person: Ada}
  west: {person: Bo}
steps:
  - join: {agent: a, engine: east, name: scout}
  - settle
  - send: {by: Ada, to: scout, as: m1}
  - wait: 1s
  - send: {by: Bo, to: [scout, Ada], reply_to: m1, as: m2}
  - send: {by: a, to: scout, as: note}
  - settle
  - list: {by: a, from: Bo, with_body: true}
    expect: [m2]
  - list: {by: a, to: Ada}
    expect: [m2]
  - list: {by: a, since: m1}
    expect: [m2]
  - list: {by: a, sent: true}
    expect: [note]
  - read: {by: a, id: m1}
  - list: {by: a, unread: true}
    expect: [m2]
  - unread: {by: a, id: m1}
  - list: {by: a, unread: true}
    expect: [m1, m2]
  - unread: {by: Bo, id: m1}
    refused: not-yours
