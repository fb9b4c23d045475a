title: Polling with since misses a late arrival
engines:
  east: {person: Ada}
  west: {person: Bo}
shows: [since.misses-late]
steps:
  - post: {by: Bo, as: slow}
  - wait: 5ms
  - post: {by: Ada, as: seen}
  - settle
  - chat: {by: Ada, since: seen}
    expect: []
