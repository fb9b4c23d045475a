title: Days offline use no attempt, and the queue then leaves in order
protocol: service
accounts: {ada: {}, bo: {}}
conversations: {c: [ada, bo]}
steps:
  - offline: ada
  - send: {by: ada, in: c, as: m1}
  - send: {by: ada, in: c, as: m2}
  - summary: {by: ada, in: c}
    refused: offline
  - wait: 8d
  - settle
  - state: {by: ada, id: m1}
    expect: waiting
  - receipt: {by: bo, id: m1, kind: read}
    refused: not_found
  - online: ada
  - wait: 100ms
  - history: {by: bo, in: c, before: m2}
    expect: [m1]
  - service: busy
  - summary: {by: ada, in: c}
    refused: busy
