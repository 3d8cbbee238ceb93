title: Check that a control is there, and is disabled
verifies: true
parameters:
  - {name: target, help: Its label}
steps:
  - {expect_state: "${target}", value: disabled}
