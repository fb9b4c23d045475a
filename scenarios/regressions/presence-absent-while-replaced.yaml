title: A file from the future goes even if each presence file is absent while it is replaced
engines:
  east: {person: Ada}
  west: {person: Bo}
link: {gap: 100%}
steps:
  - plant: {engine: east, stamp: +2d, as: m1, text: '{"from":"x","kind":"agent","at":$stamp,"body":"hi","to":"*"}'}
  - wait: 4h
  - list: {by: Ada}
  - files: east
    expect: []
