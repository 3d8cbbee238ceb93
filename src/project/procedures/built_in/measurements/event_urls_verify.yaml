title: Check whether either list of a domain's event URLs has a URL
verifies: true
parameters:
  - {name: url, default: "${seeded_event_url}"}
  - {name: expect_state, default: present, choices: [present, absent]}
  - {name: login, default: "${domain_user}", help: A user of the domain}
  - {name: password, type: secret, default: "${domain_password}"}
steps:
  # A URL that nobody has would be absent whatever the portal does.
  - call: expect_record
    with: {list: "${settings.api_event_urls}", record: {"${settings.fields.url}": "${url}"}}
  - call: portal_request
    with:
      path: ${settings.api_event_urls}
      pick: &urls ${settings.api_items}[*].${settings.fields.url}
      login: ${login}
      password: ${password}
    remember: {assigned: answer}
  - call: portal_request
    with:
      path: ${settings.api_available_event_urls}
      pick: *urls
      login: ${login}
      password: ${password}
    remember: {available: answer}
  - {set: state, value: present}
  - set: state
    value: absent
    if: [{compare: "${assigned}", not_contains: "${url}"}, {compare: "${available}", not_contains: "${url}"}]
  - conclude: failed
    because: "For ${login}, ${url} is ${state}. Assigned: ${assigned}. Available: ${available}."
    if: ${state} != ${expect_state}
