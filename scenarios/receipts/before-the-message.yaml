title: A receipt that overtakes its message is kept
engines:
  east: {person: Ada}
  west: {person: Bo}
  north: {person: Cy}
steps:
  - send: {by: Ada, to: Bo, as: m1}
  - hold: {id: m1, to: north}
  - settle
  - read: {by: Bo, id: m1}
  - settle
  - list: {by: Cy}
  - settle
  - receipts: {by: Ada, id: m1}
    expect: {Bo: [read]}
