title: Receipts from several devices race over a bad link, and none moves back
protocol: service
accounts: {ada: {}, bo: {devices: [phone, laptop, tablet]}}
conversations: {c: [ada, bo]}
steps:
  - send: {by: ada, in: c, as: m1}
  - settle
  - link: {delay: 5ms..400ms, loss: 30%, duplicate: 30%}
  - receipt: {by: bo@phone, id: m1, kind: read, wait: false}
  - receipt: {by: bo@laptop, id: m1, kind: delivered, wait: false}
  - bulk: {by: bo@tablet, in: c, up_to: m1, kind: read, wait: false}
  - settle
  - receipts: {by: ada, id: m1}
    expect: {bo: read}
  - feed: {by: ada}
    expect: [m1, m1]
