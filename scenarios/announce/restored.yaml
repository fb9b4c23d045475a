title: A removed file that returns is not announced again, and an expired one not at all
engines:
  east: {person: Ada}
  west: {person: Bo}
steps:
  - join: {agent: b, engine: west, name: smith}
  - settle
  - send: {by: Ada, to: smith, as: m1}
  - settle
  - delete: {engine: east, id: m1}
  - settle
  - read: {by: b, id: m1}
    refused: no-such-message
  - redeliver: {id: m1, to: west}
  - read: {by: b, id: m1}
  - notices: {by: b}
    expect: [m1]
  - wait: 8d
  - list: {by: b}
  - crash: west
  - start: west
  - redeliver: {id: m1, to: west}
  - notices: {by: b}
    expect: []
  - list: {by: b}
    expect: []
