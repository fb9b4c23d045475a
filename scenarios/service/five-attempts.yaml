title: The fifth attempt fails between 15 and 18 seconds after the first
protocol: service
accounts: {ada: {}, bo: {}}
conversations: {c: [ada, bo]}
steps:
  - service: busy
  - send: {by: ada, in: c, as: m1}
  - retry: {by: ada, id: m1}
    refused: conflict
  - wait: 15s
  - state: {by: ada, id: m1}
    expect: waiting
  - wait: 3200ms
  - state: {by: ada, id: m1}
    expect: failed
  - service: up
  - wait: 1d
  - state: {by: ada, id: m1}
    expect: failed
  - send: {by: ada, in: c, as: m2}
  - settle
  - discard: {by: ada, id: m1}
  - state: {by: ada, id: m1}
    refused: not_found
  - history: {by: bo, in: c}
    expect: [m2]
