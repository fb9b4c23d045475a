title: Files that are no receipts are left out, and at most 256 are read
engines:
  east: {person: Ada}
steps:
  - send: {by: Ada, to: "*", as: m1}
  - plant: {engine: east, folder: receipts, id: m1, name: a.json, size: 1024, text: '{"key":"a","name":"full","readAt":$stamp}'}
  - plant: {engine: east, folder: receipts, id: m1, name: b.json, size: 1025, text: '{"key":"b","name":"over","readAt":$stamp}'}
  - plant: {engine: east, folder: receipts, id: m1, name: a-laptop.json, text: '{"key":"a","name":"copy","readAt":$stamp}'}
  - plant: {engine: east, folder: receipts, id: m1, name: c.json, text: '{"key":"c","readAt":$stamp}'}
  - plant: {engine: east, folder: receipts, id: m1, name: d.json, text: '{"key":"d","name":"flag","readAt":true}'}
  - plant: {engine: east, folder: receipts, id: m1, name: e.json, text: '{"key":"e","name":"blank"}'}
  - plant: {engine: east, folder: receipts, id: m1, name: f.json, stamp: +2d, text: '{"key":"f","name":"ahead","readAt":$stamp}'}
  - receipts: {by: Ada, id: m1}
    expect: {full: [read]}
  - crowd: {engine: east, id: m1, count: 300}
  - list: {by: Ada, sent: true}
    expect: [m1]
