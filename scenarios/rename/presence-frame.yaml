title: A presence frame renames a local agent, and its own mail stays its own
engines:
  east: {person: Ada}
  west: {person: Bo}
steps:
  - join: {agent: a, engine: east, name: scout}
  - send: {by: a, to: "*", as: m1}
  - wait: 5s
  - frame: {engine: west, agent: a, name: stranger}
  - frame: {engine: east, agent: a, name: ranger}
  - wait: 5s
  - rename: {who: a, name: scout}
  - settle
  - names: {by: a}
    expect: [scout, ranger, scout]
  - who: {by: Bo}
    expect: [Ada, Bo, scout]
  - list: {by: a, sent: true}
    expect: [m1]
