title: Confirm the open picker, and check that it closes
verifies: true
parameters:
  - {name: target, default: "${settings.confirm_button}"}
steps:
  - {click: "${target}", in: "${settings.dialog}"}
  - {expect_count: "${settings.dialog}", value: 0}
