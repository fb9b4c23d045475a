title: Two devices do not rewrite a receipt for ever when a sync tool removes it to replace it
about: Each took the gap for a lost stamp and put its own back, which opened a gap on the other.
engines:
  east: {person: Ada}
  west: {person: Ada}
  north: {person: Bo}
link: {gap: 100%}
steps:
  - send: {by: Bo, to: Ada, as: m1}
  - settle
  - read: {by: Ada@east, id: m1}
  - wait: 5ms
  - read: {by: Ada@west, id: m1}
  - settle
  - receipts: {by: Bo, id: m1}
    expect: {Ada: [read]}
