title: Change one field of a record, read it back, and restore it when the case ends
verifies: true
parameters: [path, field, value]
steps:
  - call: portal_request
    with: {path: "${path}", pick: "$['${field}']"}
    remember: {before: answer}
  - call: portal_request
    with: {method: "${settings.api_update_method}", path: "${path}", body: {"${field}": "${value}"}}
  - call: portal_request
    with: {path: "${path}", at: $, value: {contains: {"${field}": "${value}"}}}
undo:
  - call: portal_request
    with: {method: "${settings.api_update_method}", path: "${path}", body: {"${field}": "${before}"}}
