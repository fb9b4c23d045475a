title: A receipt's conflict copies are read once, however many walks follow
engines:
  east: {person: Ada}
  west: {person: Ada}
  north: {person: Bo}
steps:
  - send: {by: Bo, to: Ada, as: m1}
  - settle
  - link: {conflict: 100%, torn: 100%}
  - read: {by: Ada@east, id: m1}
  - wait: 2ms
  - read: {by: Ada@west, id: m1}
  - repeat: {times: 12, steps: [wait: 5ms, list: {by: Ada@east}, list: {by: Ada@west}]}
