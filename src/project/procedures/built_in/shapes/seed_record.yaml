title: Create a record, read it back, and delete it when the case ends
verifies: true
parameters:
  - {name: list, help: The path of its collection}
  - {name: name, help: What lists call it}
  - {name: record}
  - {name: stored, default: "${record}", help: "What must be read back, if not the whole record"}
returns: [record_id, seeded_name]
steps:
  - call: portal_request
    with: {method: POST, path: "${list}", body: "${record}", pick: "$.${settings.fields.id}"}
    remember: {record_id: answer}
  - {set: seeded_name, value: "${name}"}
  - call: portal_request
    with: {path: "${list}/${record_id}", at: $, value: {contains: "${stored}"}}
undo:
  - call: portal_request
    with: {method: DELETE, path: "${list}/${record_id}", status: [200, 202, 204, 404]}
