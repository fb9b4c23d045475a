title: A bulk receipt fills the gaps up to its code, whatever the link repeats
protocol: service
accounts: {ada: {}, bo: {}}
conversations: {c: [ada, bo]}
steps:
  - send: {by: ada, in: c, as: m1}
  - send: {by: ada, in: c, as: m2}
  - send: {by: ada, in: c, as: m3}
  - send: {by: ada, in: c, as: m4}
  - settle
  - link: {delay: 5ms..400ms, loss: 40%, duplicate: 40%}
  - receipt: {by: bo, id: m2, kind: read}
  - feed: {by: ada}
    expect: [m1, m2, m3, m4, m2]
  - bulk: {by: bo, in: c, up_to: m3, kind: read}
    expect: {updated: 2, unread_count: 1, last_read_message_id: m3}
  - bulk: {by: bo, in: c, up_to: m3, kind: read}
    expect: {updated: 0}
  - feed: {by: ada, limit: 1}
    expect: [m1, m3]
  - summary: {by: ada, in: c}
    expect: {unread_count: 0, last_read_message_id: null, last_message_status: delivered}
