title: Cancel the open dialog, and check that it closes
verifies: true
parameters:
  - {name: target, default: "${settings.labels.Cancel}"}
steps:
  - {call: picker_confirm, with: {target: "${target}"}}
