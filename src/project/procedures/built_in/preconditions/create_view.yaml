title: Create a saved view
verifies: true
parameters:
  - {name: name, default: "view-${unique}"}
  - {name: columns, type: list, default: []}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_view, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_views}
      name: ${name}
      record:
        ${settings.fields.name}: ${name}
        ${settings.fields.columns}: ${columns}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_view, value: "${name}"}
