title: Fill in the open dialog for a condition
parameters:
  - {name: target, help: The condition's name}
  - {name: field, default: Name, help: The label of the name's field}
  - {name: value, default: "", help: For the field called Value}
steps:
  - fill: ${field}
    value: ${target}
    in: css=dialog[open], [role=dialog]
  - fill: Value
    value: ${value}
    in: css=dialog[open], [role=dialog]
    if: ${value} != ""
