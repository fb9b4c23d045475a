title: Fetching leaves a message unread
protocol: service
accounts: {ada: {}, bo: {}}
conversations: {c: [ada, bo]}
steps:
  - send: {by: ada, in: c, as: m1}
  - settle
  - history: {by: bo, in: c}
    expect: [m1]
  - feed: {by: bo}
  - state: {by: bo, id: m1}
    expect: delivered
  - receipts: {by: ada, id: m1}
    expect: {bo: nothing}
  - summary: {by: bo, in: c}
    expect: {unread_count: 1, last_read_message_id: null, last_message_status: null}
