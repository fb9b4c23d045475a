title: Read implies delivered, and Sent to Read is one event
protocol: service
accounts: {ada: {}, bo: {}}
conversations: {c: [ada, bo]}
steps:
  - handoff: {to: bo, accept: false}
  - send: {by: ada, in: c, as: m1}
  - settle
  - receipt: {by: bo, id: m1, kind: read}
  - bulk: {by: bo, in: c, up_to: m1, kind: delivered}
    expect: {updated: 0}
  - handoff: {to: bo, accept: true}
  - settle
  - state: {by: ada, id: m1}
    expect: read
  - feed: {by: ada}
    expect: [m1]
  - feed: {by: ada}
    expect: []
  - feed: {by: bo}
    expect: []
