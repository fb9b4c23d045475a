title: A laptop that sleeps, and a server whose agents change roles
about: >-
  Two agents on each machine swap names twice, with mail to those names about every half minute
  around each swap. Between the swaps the laptop sleeps and the server restarts.
engines:
  server: {person: Bo, drift: -5ppm..5ppm}
  laptop: {person: Ada, drift: -30ppm..30ppm}
link: {delay: 1s}
steps:
  - join: {agent: a, engine: server, name: oncall}
  - join: {agent: b, engine: server, name: backup}
  - join: {agent: c, engine: laptop, name: writer}
  - join: {agent: d, engine: laptop, name: editor}
  - wait: 15m
  - &mail
    repeat:
      times: 2
      steps:
        - send: {by: Ada, to: oncall}
        - wait: 0s..30s
        - send: {by: Bo, to: writer}
        - wait: 0s..30s

  # The agents swap names, while the mail goes on.
  - rename: {who: a, name: handing over}
  - rename: {who: b, name: oncall}
  - rename: {who: a, name: backup}
  - rename: {who: c, name: stepping back}
  - rename: {who: d, name: writer}
  - rename: {who: c, name: editor}
  - wait: 0s..30s
  - *mail
  - wait: 5m..15m
  - list: {by: b}
  - list: {by: d}

  # The laptop sleeps, and mail waits for it.
  - partition: [[laptop]]
  - wait: 1m..20m
  - send: {by: b, to: writer}
  - send: {by: Bo, to: Ada}
  - wait: 1m..20m
  - heal
  - wait: 15m

  # The server restarts, and its agents with it.
  - notices: {by: a}
  - notices: {by: b}
  - send: {by: d, to: oncall}
  - wait: 0s..1m
  - crash: server
  - wait: 10s..1m
  - start: server
  - wait: 15m

  # The agents swap back.
  - *mail
  - rename: {who: b, name: handing over}
  - rename: {who: a, name: oncall}
  - rename: {who: b, name: backup}
  - rename: {who: d, name: stepping back}
  - rename: {who: c, name: writer}
  - rename: {who: d, name: editor}
  - wait: 0s..30s
  - *mail
