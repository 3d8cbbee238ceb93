title: Find the id of a record, or the ids of several
verifies: true
parameters: [list, field, value]
returns: [record_id]
steps:
  - conclude: blocked
    because: A record cannot be looked up by a value with a quotation mark or a backslash.
    if: {compare: "${value}", matches: '["\\]'}
  - call: portal_request
    with:
      path: ${list}
      pick: ${settings.api_items}[?@.${field} == "${value}"].${settings.fields.id}
    remember: {record_id: answer}
