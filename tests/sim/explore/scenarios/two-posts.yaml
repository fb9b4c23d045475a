title: The chat is read while two posts are on their way
engines: {east: {person: Ada}, west: {person: Bo}}
steps:
  - post: {by: Ada, as: p1}
  - wait: 1s
  - post: {by: Ada, as: p2}
  - chat: {by: Bo}
  - settle
  - chat: {by: Bo}
