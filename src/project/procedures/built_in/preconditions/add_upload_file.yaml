title: Register a file that the device has uploaded
verifies: true
parameters:
  - {name: name, default: "upload-${unique}.txt"}
  - {name: file_type, default: Vendor Log File}
  - {name: device, default: "${device_serial}", help: The device's serial}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_upload_file, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_upload_files}
      name: ${name}
      record:
        ${settings.fields.name}: ${name}
        ${settings.fields.fileType}: ${file_type}
        ${settings.fields.device}: ${device}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_upload_file, value: "${name}"}
