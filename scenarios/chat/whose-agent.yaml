title: The roster says whose a sender is, and a post speaks for one that has left
engines:
  east: {person: Ada}
  west: {person: Bo}
steps:
  - join: {agent: a, engine: east, name: scout}
  - join: {agent: b, engine: west, name: smith}
  - join: {agent: c, engine: west, name: mason, account: ada}
  - settle
  - post: {by: b, as: theirs}
  - post: {by: c, as: ours}
  - plant: {engine: east, folder: chat, as: forged, text: '{"from":"smith","kind":"person","at":$stamp,"body":"hi"}'}
  - setting: {engine: east, showOtherAccountsAgentsInChat: false}
  - settle
  - chat: {by: Ada}
    expect: [ours]
  - leave: b
  - settle
  - chat: {by: Ada}
    expect: [forged]
  - chat: {by: Bo, since: 0}
    expect: [theirs, ours, forged]
