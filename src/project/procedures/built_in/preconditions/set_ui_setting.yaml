title: Change a setting of the portal's pages until the case ends
verifies: true
parameters: [name, value]
steps:
  - call: change_value
    with: {path: "${settings.api_ui_settings}", field: "${name}", value: "${value}"}
