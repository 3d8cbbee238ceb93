title: Create a group update
verifies: true
parameters:
  - {name: name, default: "update-${unique}"}
  - {name: device, default: "${device_serial}", help: The device's serial}
  - {name: manufacturer, default: ""}
  - {name: diagnostics, type: list, default: [], help: Such as IPPingDiagnostic}
  - {name: reactivation, type: flag, default: false, help: Runs it again periodically}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_group_update, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_group_updates}
      name: ${name}
      record:
        ${settings.fields.name}: ${name}
        ${settings.fields.device}: ${device}
        ${settings.fields.manufacturer}: ${manufacturer}
        ${settings.fields.diagnostics}: ${diagnostics}
        ${settings.fields.reactivation}: ${reactivation}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_group_update, value: "${name}"}
