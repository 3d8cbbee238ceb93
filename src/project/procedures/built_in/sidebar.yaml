title: Click an item of the sidebar
parameters:
  - {name: target, help: The item's label}
steps:
  - click: ${target}
