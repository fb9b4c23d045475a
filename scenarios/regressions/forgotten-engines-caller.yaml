title: A lone device may remove what a forgotten engine wrote for a caller that was on no roster
engines:
  east: {person: Ada}
  west: {person: Ada, skew: +2d}
steps:
  - join: {agent: a, engine: west, name: scout, account: bo}
  - connect: {caller: scout, engine: west}
  - send: {by: scout, to: scout, as: m1}
  - leave: a
  - join: {agent: a, engine: west, name: mason}
  - settle
  - forget: {engine: east, other: west}
  - list: {by: Ada@east}
  - files: east
    expect: []
