title: Create a group condition
verifies: true
parameters:
  - {name: name, default: "condition-${unique}"}
  - {name: condition, default: ""}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_group_condition, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_group_conditions}
      name: ${name}
      record:
        ${settings.fields.name}: ${name}
        ${settings.fields.condition}: ${condition}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_group_condition, value: "${name}"}
