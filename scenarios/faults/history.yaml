title: Nothing but the ignore file enters history, whenever the first run crashes
engines:
  east: {person: Ada, late: true}
steps:
  - start: {engine: east, crash_at: 4}
  - start: {engine: east, crash_at: 2}
  - start: east
  - send: {by: Ada, to: "*", as: m1}
  - post: {by: Ada}
  - commit: east
  - list: {by: Ada, sent: true}
    expect: [m1]
