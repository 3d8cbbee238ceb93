title: Switch to a tab inside a tab
parameters:
  - {name: target, help: The tab's label}
steps:
  - call: tab
    with: {target: "${target}"}
