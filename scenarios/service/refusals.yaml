title: Each refusal has its code, and an outsider is told only that nothing is there
protocol: service
accounts: {ada: {}, bo: {}, cy: {}}
conversations: {c: [ada, bo], d: [ada, cy]}
steps:
  - send: {by: ada, in: c, as: m1}
  - send: {by: cy, in: c, as: intruding}
  - send: {by: ada, in: c, body: ""}
    refused: validation_error
  - send: {by: ada, in: c, body: {repeat: x, times: 65537}}
    refused: too_large
  - settle
  - state: {by: cy, id: intruding}
    expect: failed
  - state: {by: cy, id: m1}
    refused: not_found
  - receipt: {by: cy, id: m1, kind: read}
    refused: not_found
  - receipt: {by: ada, id: m1, kind: read}
    refused: validation_error
  - bulk: {by: cy, in: d, up_to: m1, kind: read}
    refused: not_found
  - delete: {by: bo, id: m1}
    refused: forbidden
  - bundle: {by: ada, in: c, ids: []}
    refused: validation_error
