title: A reply from a slow clock is listed below its question
engines:
  east: {person: Ada}
  west: {person: Bo, skew: -30s}
  north: {person: Cy}
steps:
  - send: {by: Ada, to: "*", as: question}
  - settle
  - send: {by: Bo, to: "*", reply_to: question, as: answer}
  - settle
  - list: {by: Cy}
    expect: [question, answer]
