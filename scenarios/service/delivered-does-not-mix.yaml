title: One recipient's handoff and another's receipt do not add up to Delivered
protocol: service
accounts: {ada: {}, bo: {}, cy: {}}
conversations: {team: {group: [ada, bo, cy]}}
steps:
  - handoff: {to: cy, accept: false}
  - send: {by: ada, in: team, as: m1}
  - settle
  - receipt: {by: cy, id: m1, kind: delivered}
  - state: {by: ada, id: m1}
    expect: sent
  - receipt: {by: bo, id: m1, kind: delivered}
  - state: {by: ada, id: m1}
    expect: delivered
