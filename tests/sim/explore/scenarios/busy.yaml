title: A message is sent while the service is busy
protocol: service
accounts: {ada: {}, bo: {}}
conversations: {c: [ada, bo]}
steps:
  - service: busy
  - send: {by: ada, in: c, as: m1}
  - settle
