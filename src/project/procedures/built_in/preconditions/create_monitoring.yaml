title: Create a monitoring rule for the device
verifies: true
parameters:
  - {name: name, default: "monitoring-${unique}"}
  - {name: device, default: "${device_serial}", help: The device's serial}
  - {name: manufacturer, default: ""}
  - {name: parameters, type: list, default: [], help: The paths to monitor}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_monitoring, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_monitoring}
      name: ${name}
      record:
        ${settings.fields.name}: ${name}
        ${settings.fields.device}: ${device}
        ${settings.fields.manufacturer}: ${manufacturer}
        ${settings.fields.parameters}: ${parameters}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_monitoring, value: "${name}"}
