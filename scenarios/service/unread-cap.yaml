title: The unread count stops at 1,000
protocol: service
accounts: {ada: {}, bo: {}}
conversations: {c: [ada, bo]}
steps:
  - backlog: {by: ada, in: c, count: 999, as: m1}
  - summary: {by: bo, in: c}
    expect: {unread_count: 999}
  - send: {by: ada, in: c, as: m2}
  - send: {by: ada, in: c, as: m3}
  - settle
  - summary: {by: bo, in: c}
    expect: {unread_count: 1000}
  - receipt: {by: bo, id: m3, kind: read}
  - summary: {by: bo, in: c}
    expect: {unread_count: 1000}
  - receipt: {by: bo, id: m1, kind: read}
  - summary: {by: bo, in: c}
    expect: {unread_count: 999, last_read_message_id: m3}
