title: Mail to an earlier name is not undelivered if its reader returns and leaves without reading
engines:
  east: {person: Ada}
  west: {person: Cy, skew: -2s}
steps:
  - join: {agent: a, engine: west, name: name1}
  - settle
  - send: {by: Ada@east, to: name1, as: m6}
  - settle
  - list: {by: a}
  - leave: a
  - join: {agent: a, engine: west, name: name2}
  - leave: a
  - wait: 1s
  - undelivered: {by: Ada}
    expect: {}
