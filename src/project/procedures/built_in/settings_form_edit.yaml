title: Change a field, and leave it unsaved
parameters:
  - {name: target, help: The field's label}
  - {name: value, help: What the field is to hold}
steps:
  - fill: ${target}
    value: ${value}
