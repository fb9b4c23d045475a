title: Nothing queued or stored is lost in a crash
protocol: service
accounts: {ada: {}, bo: {}}
conversations: {c: [ada, bo]}
steps:
  - send: {by: ada, in: c, as: m1}
  - send: {by: ada, in: c, as: m2}
  - crash: ada
  - wait: 15ms
  - crash: service
  - summary: {by: bo, in: c}
    refused: unreachable
  - start: ada
  - settle
  - state: {by: ada, id: m1}
    expect: waiting
  - start: service
  - settle
  - feed: {by: ada}
    expect: [m1, m2]
  - summary: {by: bo, in: c}
    expect: {unread_count: 2}
