title: Create a device through the northbound interface
verifies: true
parameters:
  - {name: serial, default: "nbi-${unique}"}
  - {name: manufacturer, default: ""}
  - {name: model, default: ""}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_device, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_nbi_devices}
      name: ${serial}
      record:
        ${settings.fields.serial}: ${serial}
        ${settings.fields.manufacturer}: ${manufacturer}
        ${settings.fields.model}: ${model}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_device, value: "${serial}"}
