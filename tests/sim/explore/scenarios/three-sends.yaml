title: Three messages go through an outbox
protocol: service
accounts: {ada: {}, bo: {}}
conversations: {c: [ada, bo]}
steps:
  - send: {by: ada, in: c, as: m1}
  - send: {by: ada, in: c, as: m2}
  - send: {by: ada, in: c, as: m3}
