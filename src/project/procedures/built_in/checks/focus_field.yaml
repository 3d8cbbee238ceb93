title: Put the focus into a field
verifies: true
parameters:
  - {name: target, help: The field's label}
steps:
  - click: ${target}
  - {call: focus_verify, with: {target: "${target}"}}
