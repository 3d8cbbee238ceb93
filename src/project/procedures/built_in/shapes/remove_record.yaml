title: Delete a record, and create it again when the case ends
parameters: [list, id]
steps:
  - call: portal_request
    with: {path: "${list}/${id}", pick: $}
    remember: {record: answer}
  - call: portal_request
    with: {method: DELETE, path: "${list}/${id}"}
  - call: portal_request
    with: {path: "${list}/${id}", status: [404, 410]}
  - {set: is_removed, value: true}
undo:
  - call: portal_request
    with: {method: POST, path: "${list}", body: "${record}"}
    if: ${is_removed}
