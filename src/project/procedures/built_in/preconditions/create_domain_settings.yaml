title: Give a setting a value for one domain
verifies: true
parameters:
  - {name: section}
  - {name: field}
  - {name: value}
  - {name: domain, default: "${run_domain}"}
returns: [seeded_domain_setting, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_domain_settings}
      name: ${field}
      record:
        ${settings.fields.section}: ${section}
        ${settings.fields.field}: ${field}
        ${settings.fields.value}: ${value}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_domain_setting, value: "${field}"}
