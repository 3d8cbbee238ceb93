title: Have the device upload or download a file, as a domain's user, and wait until it has
verifies: true
parameters:
  - {name: direction, choices: [Upload, Download]}
  - {name: file, default: "${seeded_download_file|seeded_upload_file}"}
  - {name: device, default: "${device_serial}", help: The device's serial}
  - {name: login, default: "${domain_user}", help: A user of the domain}
  - {name: password, type: secret, default: "${domain_password}"}
steps:
  - call: run_task
    with:
      list: ${settings.api_transfers}
      task:
        ${settings.fields.device}: ${device}
        ${settings.fields.direction}: ${direction}
        ${settings.fields.file}: ${file}
      login: ${login}
      password: ${password}
