title: Register a firmware or configuration file
verifies: true
parameters:
  - {name: name, default: "firmware-${unique}.bin"}
  - {name: file_type, default: Firmware Image}
  - {name: manufacturer, default: ""}
  - {name: model, default: ""}
  - {name: version, default: ""}
  - {name: url, default: ""}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_file_management, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_deployment_files}
      name: ${name}
      record:
        ${settings.fields.name}: ${name}
        ${settings.fields.fileType}: ${file_type}
        ${settings.fields.manufacturer}: ${manufacturer}
        ${settings.fields.model}: ${model}
        ${settings.fields.version}: ${version}
        ${settings.fields.url}: ${url}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_file_management, value: "${name}"}
