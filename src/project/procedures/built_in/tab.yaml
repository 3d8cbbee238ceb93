title: Switch to a tab
parameters:
  - {name: target, help: The tab's label}
steps:
  - click: ${target}
