title: The running process adds to what a second one published
about: The second process finds east's presence half-written, so it does not know that Bo is there too.
seed: 5853
engines:
  east: {person: Bo}
  west: {person: Bo}
steps:
  - rename: {who: Bo@east, name: smith}
  - link: {torn: 100%}
  - list: {by: Bo@east}
  - link: {delay: 1s..10m}
  - rename: {who: Bo@west, name: scout}
  - wait: 1s
  - send: {by: Bo@west, to: scout, as: m1}
  - clock: {engine: west, jump: -2s}
  - rename: {who: Bo@west, name: pilot}
  - list: {by: Bo@west, one_shot: true}
  - link: {}
  - settle
  - undelivered: {by: Bo@east}
    expect: {m1: [scout]}
