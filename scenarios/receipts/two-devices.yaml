title: One person reads on two devices, and the earlier stamp wins
about: The link keeps the later write. The first device puts its stamp back.
engines:
  east: {person: Ada}
  west: {person: Ada}
  north: {person: Bo}
steps:
  - send: {by: Bo, to: Ada, as: m1}
  - settle
  - partition: [[east], [west], [north]]
  - read: {by: Ada@east, id: m1}
  - wait: 10s
  - read: {by: Ada@west, id: m1}
  - heal
  - settle
  - receipts: {by: Bo, id: m1}
    expect: {Ada: [read]}
  - delete: {engine: north, folder: receipts, id: m1, name: person-ada.json}
  - settle
  - list: {by: Ada@east}
  - settle
  - receipts: {by: Bo, id: m1}
    expect: {Ada: [read]}
