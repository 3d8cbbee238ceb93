title: Tick the box of a table's row
parameters:
  - {name: target, default: "${device_serial}", help: Text of the row}
steps:
  - check: css=input[type=checkbox], [role=checkbox]
    in: ${target}
