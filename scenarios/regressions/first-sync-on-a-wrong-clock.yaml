title: A new device with a wrong clock removes nothing while its files trickle in
engines:
  east: {person: Ada}
  west: {person: Bo, skew: -2d, empty: true}
link: {delay: 10ms..2s}
seed: 2
steps:
  - send: {by: Ada, to: "*", as: m1}
  - repeat: {times: 20, steps: [send: {by: Ada, to: "*"}]}  # so that some land before the presence file
  - start: west
  - repeat: {times: 20, steps: [wait: 100ms, list: {by: Bo}]}
  - settle
  - files: east
    expect: [m1]
