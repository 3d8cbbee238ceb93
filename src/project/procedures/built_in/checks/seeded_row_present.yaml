title: Check that the list shows the seeded record
verifies: true
parameters:
  - {name: target, default: "${seeded_name}", help: The record's name}
steps:
  - {call: expect_listed, with: {target: "${target}"}}
