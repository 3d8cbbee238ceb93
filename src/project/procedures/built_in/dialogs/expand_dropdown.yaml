title: Open a dropdown
parameters:
  - {name: target, help: The dropdown's label}
steps:
  - click: ${target}
