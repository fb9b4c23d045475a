title: One person reads on two devices, and the sender gets the earlier stamp
engines:
  east: {person: Ada}
  west: {person: Ada, skew: +500ms}
  north: {person: Bo}
steps:
  - send: {by: Bo, to: Ada, as: m1}
  - settle
  - read: {by: Ada@east, id: m1}
  - read: {by: Ada@west, id: m1}
  - settle
