title: Check what a field holds
verifies: true
parameters:
  - {name: target, help: The field's label}
  - {name: value}
steps:
  - {expect_value: "${target}", value: "${value}"}
