title: A person who renames on one device has the same mail, and sent mail, on the other
engines:
  east: {person: Ada}
  west: {person: Ada}
  north: {person: Bo}
needs: [ownRoster]
steps:
  - rename: {who: Ada@east, name: Adele}
  - settle
  - send: {by: Bo, to: Adele, as: got}
  - send: {by: Ada@east, to: "*", as: sent}
  - settle
  - list: {by: Ada@west}
    expect: [got]
  - list: {by: Ada@west, sent: true}
    expect: [sent]
