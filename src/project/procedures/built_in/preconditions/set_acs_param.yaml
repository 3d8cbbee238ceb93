title: Change a setting of the ACS until the case ends
verifies: true
parameters:
  - {name: name, help: Such as overwriteProvisionParameters}
  - value
steps:
  - call: change_value
    with: {path: "${settings.api_acs_settings}", field: "${name}", value: "${value}"}
