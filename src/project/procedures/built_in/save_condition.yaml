title: Save the open dialog for a condition
parameters:
  - {name: target, default: Save, help: The button that saves}
steps:
  - click: ${target}
    in: css=dialog[open], [role=dialog]
