title: A retry finds the message that the service stored all along
protocol: service
accounts: {ada: {}, bo: {}}
conversations: {c: [ada, bo]}
steps:
  - send: {by: ada, in: c, as: m1}
  - link: {loss: 100%}
  - wait: 2m
  - state: {by: ada, id: m1}
    expect: failed
  - link: {}
  - retry: {by: ada, id: m1}
  - settle
  - history: {by: bo, in: c}
    expect: [m1]
