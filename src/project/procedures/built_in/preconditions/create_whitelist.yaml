title: Create a whitelist entry
verifies: true
parameters:
  - {name: value, default: "${device_serial}", help: A serial or a range of addresses}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_whitelist, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_whitelist}
      name: ${value}
      record:
        ${settings.fields.value}: ${value}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_whitelist, value: "${value}"}
