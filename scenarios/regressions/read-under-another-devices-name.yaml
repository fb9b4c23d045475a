title: Mail that a person read on one device is not undelivered after a rename on another
about: >
  The sender's clock is fast, so the second rename takes the message back. The reader's clock is so
  fast that its receipt does not count yet.
engines:
  east: {person: Cy, skew: +2d}
  west: {person: Ada, skew: +2s}
  north: {person: Cy}
steps:
  - rename: {who: Cy@north, name: smith}
  - settle
  - send: {by: Ada, to: smith, as: m1}
  - settle
  - read: {by: Cy@east, id: m1}
  - rename: {who: Cy@north, name: scout}
  - list: {by: Cy@north}
  - settle
  - undelivered: {by: Ada}
    expect: {}
