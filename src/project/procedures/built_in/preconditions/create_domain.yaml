title: Create the domain that the case acts in
verifies: true
parameters:
  - {name: name, default: "domain-${unique}"}
  - {name: parent, default: "${settings.super_domain}", help: The domain to nest it under}
returns: [run_domain, parent_domain, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_domains}
      name: ${name}
      record:
        ${settings.fields.name}: ${name}
        ${settings.fields.parent}: ${parent}
  - {set: run_domain, value: "${name}"}
  - {set: parent_domain, value: "${parent}"}
