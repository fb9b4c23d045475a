title: Two engines on one machine are one clock
engines:
  east: {person: Bo}
  north: {person: Ada, machine: east}
steps:
  - send: {by: Bo, to: Ada, as: m1}
  - settle
  - clock: {engine: north, jump: +8d}
  - settle
  - list: {by: Ada}
  - files: north
    expect: [m1]
