title: Only a first read reaches a receipt, and a chat post has none
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - send: {by: a, to: Ada, as: m1}
  - post: {by: Ada, as: p1}
  - chat: {by: a}
  - unread_count: {by: Ada}
    expect: 1
  - list: {by: Ada, with_body: true}
  - read: {by: a, id: m1}
  - receipts: {by: a, id: m1}
    expect: {}
  - read: {by: Ada, id: m1}
  - wait: 1m
  - unread: {by: Ada, id: m1}
  - read: {by: Ada, id: m1}
  - receipts: {by: a, id: m1}
    expect: {Ada: [read]}
  - receipts: {by: Ada, id: p1}
    expect: {}
