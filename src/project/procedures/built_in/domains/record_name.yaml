title: Give the open form's record its name
parameters:
  - {name: target, default: "record-${unique}", help: The name}
returns: [record_name, seeded_name]
steps:
  - {fill: "${settings.labels.Name}", value: "${target}"}
  - {set: record_name, value: "${target}"}
  - {set: seeded_name, value: "${target}"}
