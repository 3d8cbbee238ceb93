title: Assign a dynamic tariff plan to the device
verifies: true
parameters:
  - {name: name, default: "dynamic-tariff-${unique}"}
  - {name: device, default: "${device_serial}", help: The device's serial}
  - {name: download, type: number, default: 100, help: Mbit/s}
  - {name: upload, type: number, default: 20, help: Mbit/s}
returns: [seeded_tariff, seeded_name]
steps:
  - call: set_tariff
    with: {name: "${name}", device: "${device}", download: "${download}", upload: "${upload}", dynamic: true}
