title: A receipts folder goes even with a sync tool's temporary file in it
engines:
  east: {person: Ada}
steps:
  - join: {agent: a, engine: east, name: scout}
  - send: {by: Ada, to: scout, as: m1}
  - plant: {engine: east, folder: receipts, id: m1, name: .syncthing.agent-a.json.tmp, text: "{", as: temporary}
  - wait: 8d
  - read: {by: a, id: m1}
    refused: no-such-message
  - files: {engine: east}
    expect: []
