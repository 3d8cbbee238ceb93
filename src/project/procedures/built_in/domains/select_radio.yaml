title: Pick a radio button
parameters:
  - {name: target, help: Its label}
steps:
  - check: ${target}
