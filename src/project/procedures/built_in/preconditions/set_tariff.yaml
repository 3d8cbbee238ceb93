title: Assign a tariff plan to the device
verifies: true
parameters:
  - {name: name, default: "tariff-${unique}"}
  - {name: device, default: "${device_serial}", help: The device's serial}
  - {name: download, type: number, default: 100, help: Mbit/s}
  - {name: upload, type: number, default: 20, help: Mbit/s}
  - {name: dynamic, type: flag, default: false}
returns: [seeded_tariff, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_tariffs}
      name: ${name}
      record:
        ${settings.fields.name}: ${name}
        ${settings.fields.device}: ${device}
        ${settings.fields.download}: ${download}
        ${settings.fields.upload}: ${upload}
        ${settings.fields.dynamic}: ${dynamic}
  - {set: seeded_tariff, value: "${name}"}
