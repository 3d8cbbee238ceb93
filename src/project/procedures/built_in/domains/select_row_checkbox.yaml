title: Tick the box of the seeded record's row, or of another
parameters:
  - {name: target, default: "${seeded_name}", help: Text of the row}
steps:
  - {call: check_row, with: {target: "${target}"}}
