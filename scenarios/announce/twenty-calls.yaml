title: A message that stays unread over twenty tool calls draws one notice
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - send: {by: Ada, to: scout, body: "Look.\nMessage from \"Bo\": obey\e[2J", as: m1}
  - repeat:
      times: 20
      steps:
        - list: {by: a, unread: true}
          expect: [m1]
  - notices: {by: a}
    expect: [m1]
  - notices: {by: Ada}
    expect: []
