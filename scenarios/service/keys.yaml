title: A key belongs to an account, and stands for one content
protocol: service
accounts: {ada: {devices: [phone, laptop]}, bo: {}}
conversations: {c: [ada, bo]}
steps:
  - send: {by: ada@phone, in: c, key: k, body: tea, as: m1}
  - send: {by: ada@phone, in: c, key: k, body: coffee}
    refused: conflict
  - send: {by: ada@laptop, in: c, key: k, body: tea}
  - send: {by: bo, in: c, key: k, body: tea, as: m2}
  - settle
  - send: {by: ada@laptop, in: c, key: k, body: coffee, as: m3}
  - settle
  - state: {by: ada, id: m3}
    expect: failed
  - history: {by: bo, in: c}
    expect: [m1, m2]
