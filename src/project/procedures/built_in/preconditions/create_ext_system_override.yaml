title: Override an external system in a domain
verifies: true
parameters:
  - {name: name, help: The external system's}
  - {name: value}
  - {name: domain, default: "${run_domain}"}
returns: [seeded_ext_system, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_ext_systems}
      name: ${name}
      record:
        ${settings.fields.name}: ${name}
        ${settings.fields.value}: ${value}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_ext_system, value: "${name}"}
