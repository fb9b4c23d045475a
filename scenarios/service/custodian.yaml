title: A custodian sees what its ward sees, and marks nothing
protocol: service
accounts: {bot: {custodian: cy}, ada: {}, cy: {}}
conversations: {c: [ada, bot]}
steps:
  - send: {by: ada, in: c, as: m1}
  - settle
  - history: {by: cy, for: bot, in: c}
    expect: [m1]
  - receipt: {by: cy, for: bot, id: m1, kind: delivered}
    refused: read_only_view
  - bulk: {by: cy, for: bot, in: c, up_to: m1, kind: read}
    refused: read_only_view
  - summary: {by: cy, for: bot, in: c}
    expect: {unread_count: 1}
  - summary: {by: ada, for: bot, in: c}
    refused: not_found
