title: Check the serials, the "Send to" and the rows of a saved group update
verifies: true
parameters:
  - {name: send_to, help: "What its \"Send to\" must be"}
  - {name: name, default: "${record_name|seeded_group_update}"}
  - {name: serials, type: list, default: "${serials}", help: Those of import_serials by default}
  - {name: rows, default: ">0", help: How many tasks it must have}
steps:
  - call: find_record
    with: {list: "${settings.api_group_updates}", field: "${settings.fields.name}", value: "${name}"}
  - call: portal_request
    with: {path: "${settings.api_group_updates}/${record_id}", at: "$.${settings.fields.sendTo}", value: "${send_to}"}
  - call: portal_request
    with:
      path: ${settings.api_group_updates}/${record_id}
      at: $.${settings.fields.tasks}
      value: {length: "${rows}"}
      pick: $.${settings.fields.serials}[*]
  - call: expect_same_items
    with: {found: "${answer}", wanted: "${serials}"}
