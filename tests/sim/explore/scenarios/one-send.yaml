title: One message goes through an outbox
protocol: service
accounts: {ada: {}, bo: {}}
conversations: {c: [ada, bo]}
steps:
  - send: {by: ada, in: c, as: m1}
