title: Mail gets through a link that has every fault at once
engines:
  east: {person: Ada}
  west: {person: Bo, skew: +300ms, drift: 50ppm}
  north: {person: Cy, skew: -300ms}
link: {delay: 10ms..2s, loss: 40%, duplicate: 40%, torn: 40%, conflict: 40%, restore: 40%}
steps:
  - join: {agent: b, engine: west, name: smith}
  - settle
  - wait: 2s
  - cut: {from: east, to: west}
  - repeat:
      times: 3
      steps:
        - send: {by: Ada, to: smith, as: m}
  - read: {by: Ada, id: m, arrive_at: 1}
  - settle
  - notices: {by: b}
    expect: [m, m, m]
  - read: {by: b, id: m}
  - settle
  - receipts: {by: Ada, id: m}
    expect: {smith: [notified, read]}
