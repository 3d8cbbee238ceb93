title: Hover over a button
parameters:
  - {name: target, help: The button's label}
steps:
  - hover: ${target}
