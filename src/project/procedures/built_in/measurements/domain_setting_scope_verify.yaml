title: Check that a saved setting holds for the domain, and not for the super domain
verifies: true
parameters:
  - {name: section, help: The section of Settings}
  - {name: field, help: The setting's name in the API}
  - {name: value, default: "${edited_value}"}
  - {name: login, default: "${domain_user}", help: A user of the domain}
  - {name: password, type: secret, default: "${domain_password}"}
steps:
  - call: read_as_both
    with:
      path: ${settings.api_settings}/${section}
      pick: $['${field}']
      login: ${login}
      password: ${password}
  - {compare: "${of_domain}", equals: "${value}"}
  - {compare: "${of_super_domain}", not_equals: "${value}"}
