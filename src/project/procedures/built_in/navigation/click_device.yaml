title: Click the row of the case's device
parameters:
  - {name: target, default: "${device_serial}", help: The device's serial}
steps:
  - click: ${target}
