title: Neither is unread; a bulk receipt skips the tombstone and marks the folded
protocol: service
accounts: {ada: {}, bo: {}}
conversations: {c: [ada, bo]}
steps:
  - send: {by: ada, in: c, as: m1}
  - send: {by: ada, in: c, as: m2}
  - send: {by: ada, in: c, as: m3}
  - settle
  - delete: {by: ada, id: m1}
  - bundle: {by: ada, in: c, ids: [m2, m1], as: b0}
    refused: conflict
  - summary: {by: bo, in: c}
    expect: {unread_count: 2}
  - bundle: {by: ada, in: c, ids: [m2, m3], as: b1}
  - summary: {by: bo, in: c}
    expect: {unread_count: 1}
  - bulk: {by: bo, in: c, up_to: b1, kind: read}
    expect: {updated: 3, unread_count: 0, last_read_message_id: b1}
  - state: {by: ada, id: m2}
    expect: read
