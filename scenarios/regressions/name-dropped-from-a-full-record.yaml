title: A message to a name that a full record has dropped is undelivered
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - rename: {who: a, name: smith}
  - send: {by: Ada, to: smith, as: m1}
  - repeat:
      times: 108
      steps:
        - rename: {who: a, name: "😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀"}
        - rename: {who: a, name: "😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁😁"}
  - undelivered: {by: Ada}
    expect: {m1: [smith]}
