title: Fill in the open dialog for a condition
parameters:
  - {name: target, help: The condition's name}
  - {name: field, default: Name, help: The label of the name's field}
steps:
  - fill: ${field}
    value: ${target}
    in: css=dialog[open], [role=dialog]
