title: A device removes nothing while a half-written file could be another machine's presence
about: With this seed, a conflict copy of east's own presence file is half-written at the list.
seed: 61314
engines:
  east: {person: Ada}
  west: {person: Bo}
link: {delay: 500ms..3s, loss: 10%, torn: 100%, conflict: 20%}
steps:
  - post: {by: Ada, as: m1}
  - send: {by: Bo, to: "*", as: m2}
  - send: {by: Ada, to: Bo, as: m3}
  - settle
  - crash: west
  - send: {by: Ada, to: Bo, as: m4}
  - forget: {engine: east, other: west}
  - wait: 7d
  - list: {by: Ada}
  - files: east
    expect: [m1, m2, m3, m4]
