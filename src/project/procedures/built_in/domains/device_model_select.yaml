title: Pick a device model
parameters:
  - {name: target, help: The model}
  - {name: manufacturer, default: ""}
  - {name: field, default: "${settings.labels.Model}", help: The dropdown's label}
steps:
  - {select: "${settings.labels.Manufacturer}", value: "${manufacturer}", if: '${manufacturer} != ""'}
  - {select: "${field}", value: "${target}"}
