title: A read receipt and a delivered one race from two devices
protocol: service
accounts: {ada: {}, bo: {devices: [phone, laptop]}}
conversations: {c: [ada, bo]}
steps:
  - send: {by: ada, in: c, as: m1}
  - settle
  - receipt: {by: bo@phone, id: m1, kind: delivered, wait: false}
  - receipt: {by: bo@laptop, id: m1, kind: read, wait: false}
  - settle
  - state: {by: ada, id: m1}
    expect: read
