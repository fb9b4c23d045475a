title: A slow clock removes nothing, and a week behind two others it may not send
engines:
  east: {person: Ada}
  west: {person: Bo}
  north: {person: Cy}
steps:
  - send: {by: Ada, to: Cy, as: m1}
  - settle
  - clock: {engine: west, jump: -8d}
  - list: {by: Bo}
  - wait: 3h
  - list: {by: Bo}
  - send: {by: Bo, to: Ada}
    refused: clock-behind
  - settle
  - list: {by: Cy}
    expect: [m1]
