title: A person on two devices is one holder, and an unnamed caller goes by its key
engines:
  east: {person: Ada}
  west: {person: Ada}
steps:
  - connect: {caller: cron, engine: east}
  - who: {by: cron}
    expect: [Ada]
  - send: {by: cron, to: Ada, as: m1}
  - send: {by: Ada@west, to: cron}
    refused: unknown-name
  - send: {by: Ada@west, to: "*", as: m2}
  - settle
  - list: {by: Ada@west}
    expect: [m1]
  - list: {by: Ada@east, sent: true}
    expect: [m2]
  - list: {by: cron}
    expect: [m2]
  - notices: {by: cron}
    expect: []
