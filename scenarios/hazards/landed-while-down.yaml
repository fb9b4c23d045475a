title: A message that lands while an engine is down is never announced
engines:
  east: {person: Ada}
  west: {person: Bo}
shows: [announce.landed-while-down]
steps:
  - join: {agent: b, engine: west, name: smith}
  - crash: west
  - send: {by: Ada, to: "*", as: m1}
  - settle
  - start: west
  - notices: {by: b}
    expect: []
