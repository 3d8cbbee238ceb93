title: Check which control has the focus
verifies: true
parameters:
  - {name: target, help: Its label}
steps:
  - {expect_state: "${target}", value: focused}
