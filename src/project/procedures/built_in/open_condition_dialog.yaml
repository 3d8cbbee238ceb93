title: Open the dialog for a new condition
parameters:
  - {name: target, default: New condition, help: The button that opens it}
steps:
  - click: ${target}
