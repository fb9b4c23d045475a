title: A crash between the receipt and the mark leaves the message unread
about: The read writes the ledger, the receipt and the mark, in that order.
engines:
  east: {person: Ada}
  west: {person: Bo}
steps:
  - send: {by: Ada, to: Bo, as: m1}
  - settle
  - list: {by: Bo}
  - read: {by: Bo, id: m1, crash_at: 3}
  - start: west
  - settle
  - receipts: {by: Ada, id: m1}
    expect: {Bo: [read]}
  - list: {by: Bo, unread: true}
    expect: [m1]
