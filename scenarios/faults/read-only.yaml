title: On a read-only world reading goes on, and the receipt follows later
engines:
  east: {person: Ada}
  west: {person: Bo}
steps:
  - send: {by: Ada, to: Bo, as: m1}
  - settle
  - disk: {engine: west, read_only: true}
  - wait: 2h
  - read: {by: Bo, id: m1}
  - send: {by: Bo, to: Ada}
    refused: disk
  - disk: {engine: west, read_only: false}
  - wait: 2m
  - receipts: {by: Ada, id: m1}
    expect: {Bo: [read]}
