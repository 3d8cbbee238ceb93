title: Save the open dialog for a condition
verifies: true
parameters:
  - {name: target, default: Save, help: The button that saves}
steps:
  - click: ${target}
    in: css=dialog[open], [role=dialog]
  - expect_state: css=dialog[open], [role=dialog]
    value: hidden
