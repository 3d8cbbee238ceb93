title: Pick an option of the open dropdown
parameters:
  - {name: target, help: The option's text}
steps:
  - click: ${target}
