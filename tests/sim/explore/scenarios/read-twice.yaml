title: An agent reads two messages, and the sender looks at the receipts
engines: {east: {person: Ada}, west: {person: Bo}}
steps:
  - join: {agent: b, engine: west, name: smith}
  - settle
  - send: {by: Ada, to: smith, as: m1}
  - send: {by: Ada, to: smith, as: m2}
  - settle
  - receipts: {by: Ada, id: m1}
  - read: {by: b, id: m1}
  - read: {by: b, id: m2}
  - settle
  - receipts: {by: Ada, id: m1}
