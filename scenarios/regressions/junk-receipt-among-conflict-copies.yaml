title: A receipt that does not decode is put back, whatever its conflict copies hold
seed: 46323
engines:
  east: {person: Ada}
  west: {person: Cy}
  north: {person: Cy}
  south: {person: Ada}
link: {conflict: 100%}
steps:
  - join: {agent: b, engine: south, name: scout}
  - send: {by: Cy@north, to: "*", as: m17}
  - clock: {engine: north, jump: -1s}
  - settle
  - plant: {engine: east, text: '{"key":"agent-b","name":"forger","readAt":$stamp}', folder: receipts, name: agent-b.json, id: m17}
  - plant: {engine: east, text: '{"key":"other","name":"forger","readAt":$stamp}', folder: receipts, name: agent-b.json, id: m17}
  - settle
