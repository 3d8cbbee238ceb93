title: Check that the portal refuses a second user with a login that is taken
verifies: true
parameters:
  - {name: login, default: "${domain_user}", help: The login that is taken}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: Where to try the second user}
  - {name: message, default: "", help: Text that the refusal must hold}
returns: [refusal]
steps:
  - call: find_record
    with: {list: "${settings.api_users}", field: "${settings.fields.login}", value: "${login}"}
    remember: {original: record_id}
  - call: portal_request
    with:
      method: POST
      path: ${settings.api_users}
      body:
        ${settings.fields.login}: ${login}
        ${settings.fields.password}: Aa1-${unique.duplicate}
        ${settings.fields.domain}: ${domain}
      status: [200, 201, 202, 204, 400, 409, 422]
    remember: {refusal: answer}
  - call: find_record
    with: {list: "${settings.api_users}", field: "${settings.fields.login}", value: "${login}"}
  - conclude: failed
    because: The portal took a second user called ${login}, and answered ${answer_status}.
    unless: [{compare: "${answer_status}", at_least: 400}, "${record_id} == ${original}"]
  - {compare: "${refusal}", contains: "${message}", if: '${message} != ""'}
  # A portal that takes no user of this shape would refuse this one too, so with no message another login is the control.
  - call: seed_record
    with:
      list: ${settings.api_users}
      name: &control control-${unique.control}
      record:
        ${settings.fields.login}: *control
        ${settings.fields.password}: Aa1-${unique.duplicate}
        ${settings.fields.domain}: ${domain}
      stored:
        ${settings.fields.login}: *control
    if: ${message} == ""
undo:
  - call: portal_request
    with: {method: DELETE, path: "${settings.api_users}/${item}"}
    for_each: ${record_id}
    if: ["${item} != ${original}", {compare: "${original}", matches: '^[^\[]'}]
