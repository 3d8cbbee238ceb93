title: Open a row of the list
parameters:
  - {name: target, default: "${seeded_name}", help: Text of the row}
steps:
  - {click: "${target}", in: "${settings.list}"}
