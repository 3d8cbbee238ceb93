title: Trace the device until the case ends
verifies: true
parameters:
  - {name: device, default: "${device_serial}", help: The device's serial}
returns: [seeded_trace, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_traces}
      name: ${device}
      record:
        ${settings.fields.device}: ${device}
  - {set: seeded_trace, value: "${device}"}
