title: Register a file that a device can be told to fetch
verifies: true
parameters:
  - {name: name, default: "download-${unique}.bin"}
  - {name: file_type, default: Vendor Configuration File}
  - {name: url, default: ""}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_download_file, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_download_files}
      name: ${name}
      record:
        ${settings.fields.name}: ${name}
        ${settings.fields.fileType}: ${file_type}
        ${settings.fields.url}: ${url}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_download_file, value: "${name}"}
