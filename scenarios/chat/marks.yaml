title: Chat marks are per post, stay on the device, and survive a crash
engines:
  east: {person: Ada}
  west: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - post: {by: a, as: p1}
  - wait: 1s
  - post: {by: a, as: p2}
  - mark_chat: {by: Ada@east, ids: [p2]}
  - crash: east
  - start: east
  - settle
  - unread_count: {by: Ada@east}
    expect: 1
  - unread_count: {by: Ada@west}
    expect: 2
  - chat: {by: a}
    expect: []
  - chat: {by: a, since: p1}
    expect: [p2]
