title: A bulk receipt marks the newest 5,000, and a repeat marks the rest
protocol: service
accounts: {ada: {}, bo: {}, cy: {}}
conversations: {team: {group: [ada, bo, cy]}}
steps:
  - backlog: {by: ada, in: team, count: 1, as: oldest}
  - backlog: {by: ada, in: team, count: 5000, as: newest}
  - bulk: {by: bo, in: team, up_to: newest, kind: read}
    expect: {updated: 5000, unread_count: 1, last_read_message_id: newest}
  - receipts: {by: bo, id: oldest}
    expect: {bo: nothing}
  - bulk: {by: bo, in: team, up_to: newest, kind: read}
    expect: {updated: 1, unread_count: 0}
