title: Create a device profile, and wait for its provisioning
verifies: true
parameters:
  - {name: name, default: "profile-${unique}"}
  - {name: manufacturer, default: ""}
  - {name: model, default: ""}
  - {name: status, default: Inactive}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_profile, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_profiles}
      name: ${name}
      record:
        ${settings.fields.name}: ${name}
        ${settings.fields.manufacturer}: ${manufacturer}
        ${settings.fields.model}: ${model}
        ${settings.fields.status}: ${status}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_profile, value: "${name}"}
  - call: await_task
    with:
      path: ${settings.api_profiles}/${record_id}
