title: Check that a live filter holds a value, and that every row of its grid matches it
verifies: true
parameters:
  - {name: target, choices: [logs, devices]}
  - {name: column, default: "${settings.labels.Serial}"}
steps:
  - {remember: filter, from: "${settings.logs_filter}", if: "${target} == logs"}
  - {remember: filter, from: "${settings.devices_filter}", if: "${target} == devices"}
  - {expect_column: "${column}", each_contains: "${filter}"}
