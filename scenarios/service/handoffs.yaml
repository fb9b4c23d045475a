title: A handoff is tried for as long as it takes, and needs no recipient online
protocol: service
accounts: {ada: {}, bo: {}}
conversations: {c: [ada, bo]}
steps:
  - offline: bo
  - handoff: {to: bo, accept: false}
  - send: {by: ada, in: c, as: m1}
  - wait: 8d
  - settle
  - state: {by: ada, id: m1}
    expect: sent
  - handoff: {to: bo, accept: true}
  - settle
  - state: {by: ada, id: m1}
    expect: delivered
