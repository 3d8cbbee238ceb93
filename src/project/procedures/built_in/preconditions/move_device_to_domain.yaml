title: Move the device into a domain until the case ends
verifies: true
parameters:
  - {name: device, default: "${device_serial}", help: The device's serial}
  - {name: domain, default: "${run_domain}"}
steps:
  - call: change_value
    with: {path: "${settings.api_devices}/${device}", field: "${settings.fields.domain}", value: "${domain}"}
    unless: ${settings.domain_parameter}
  - call: report_domain
    with: {device: "${device}", domain: "${domain}"}
    if: ${settings.domain_parameter}
