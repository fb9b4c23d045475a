title: A late joiner's read receipts move its last read message, and nothing else
protocol: service
accounts: {ada: {}, bo: {}, cy: {}}
conversations: {team: {group: [ada, bo]}}
steps:
  - send: {by: ada, in: team, as: m1}
  - send: {by: ada, in: team, as: m2}
  - settle
  - add: {in: team, account: cy}
  - send: {by: cy, in: team, as: own}
  - settle
  - receipt: {by: cy, id: m1, kind: read}
  - summary: {by: cy, in: team}
    expect: {unread_count: 0, last_read_message_id: m1}
  - bulk: {by: cy, in: team, up_to: own, kind: read}
    expect: {updated: 0, unread_count: 0, last_read_message_id: m2}
  - state: {by: ada, id: m2}
    expect: delivered
