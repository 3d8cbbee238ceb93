title: Create a user group with its permissions
verifies: true
parameters:
  - {name: name, default: "group-${unique}"}
  - {name: permissions, default: {}, help: "Such as {Domains: [View, Execute]}"}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_user_group, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_user_groups}
      name: ${name}
      record:
        ${settings.fields.name}: ${name}
        ${settings.fields.permissions}: ${permissions}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_user_group, value: "${name}"}
