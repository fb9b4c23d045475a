title: A chat post gets no receipt, and a person no notifiedAt
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - post: {by: Ada, as: p1}
  - stamp: {by: a, id: p1}
    refused: bad-receipt
  - send: {by: a, to: Ada, as: m1}
  - stamp: {by: Ada, id: m1, field: notified}
    refused: bad-receipt
