title: Remove the device's monitoring rules until the case ends
verifies: true
parameters:
  - {name: device, default: "${device_serial}", help: The device's serial}
steps:
  - call: portal_request
    with: {path: "${settings.api_monitoring}", pick: "${settings.api_items}[*].${settings.fields.device}"}
  - call: find_record
    with: {list: "${settings.api_monitoring}", field: "${settings.fields.device}", value: "${device}"}
    if: {compare: "${answer}", contains: "${device}"}
  - call: remove_record
    with: {list: "${settings.api_monitoring}", id: "${item}"}
    for_each: ${record_id|}
    if: ${record_id|}
  - call: expect_record
    with: {list: "${settings.api_monitoring}", record: {"${settings.fields.device}": "${device}"}, expect_state: absent}
