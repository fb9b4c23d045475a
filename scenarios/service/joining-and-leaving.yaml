title: A leaver still holds up the ticks, and a late joiner never does
protocol: service
accounts: {ada: {}, bo: {}, cy: {}, di: {}}
conversations: {team: {group: [ada, bo, cy]}}
steps:
  - send: {by: ada, in: team, as: m1}
  - settle
  - remove: {in: team, account: cy}
  - add: {in: team, account: di}
  - history: {by: di, in: team}
    expect: [m1]
  - summary: {by: di, in: team}
    expect: {unread_count: 0}
  - receipt: {by: bo, id: m1, kind: read}
  - state: {by: ada, id: m1}
    expect: delivered
  - add: {in: team, account: cy}
  - receipt: {by: cy, id: m1, kind: read}
  - state: {by: ada, id: m1}
    expect: read
