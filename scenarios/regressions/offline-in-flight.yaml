title: Going offline gives back the attempt in flight, and reconnecting makes it again
protocol: service
accounts: {ada: {}, bo: {}}
conversations: {c: [ada, bo]}
steps:
  - send: {by: ada, in: c, as: m1}
  - offline: ada
  - wait: 1s
  - online: ada
  - wait: 100ms
  - state: {by: ada, id: m1}
    expect: delivered
  - send: {by: ada, in: c, as: m2}
  - repeat: {times: 8, steps: [{offline: ada}, {wait: 20s}, {online: ada}, {wait: 1ms}]}
  - settle
  - state: {by: ada, id: m2}
    expect: delivered
