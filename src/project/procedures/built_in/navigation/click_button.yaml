title: Click a button
parameters:
  - {name: target, help: The button's label}
steps:
  - click: ${target}
