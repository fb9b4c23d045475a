title: A sender whose clock is two days fast cannot tell, and nobody sees its mail
engines:
  east: {person: Ada}
  west: {person: Bo, skew: +2d}
shows: [clock.sender-outside-window]
steps:
  - send: {by: Bo, to: Ada, as: m1}
  - settle
  - list: {by: Ada}
    expect: []
