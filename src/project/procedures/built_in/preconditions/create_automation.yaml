title: Create an automation
verifies: true
parameters:
  - {name: name, default: "automation-${unique}"}
  - {name: event, default: "", help: What starts it}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_automation, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_automations}
      name: ${name}
      record:
        ${settings.fields.name}: ${name}
        ${settings.fields.event}: ${event}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_automation, value: "${name}"}
