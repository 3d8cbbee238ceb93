title: Open the dialog for a new condition
verifies: true
parameters:
  - {name: target, default: New condition, help: The button that opens it}
steps:
  - click: ${target}
  - expect_state: css=dialog[open], [role=dialog]
    value: visible
