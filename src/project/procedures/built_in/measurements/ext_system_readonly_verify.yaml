title: Check that only the super domain can change its external systems
verifies: true
parameters:
  - {name: compare_defaults, type: flag, default: false, help: Both must also see the same values}
  - {name: login, default: "${domain_user}", help: A user of the domain}
  - {name: password, type: secret, default: "${domain_password}"}
steps:
  - set: inherited
    value: ${settings.api_items}[?@.${settings.fields.domain} == "${settings.super_domain}"]
  - call: portal_request
    with: {path: "${settings.api_ext_systems}", at: "${inherited}.${settings.fields.writable}", value: true}
  - call: portal_request
    with:
      path: ${settings.api_ext_systems}
      at: ${inherited}.${settings.fields.writable}
      value: false
      login: ${login}
      password: ${password}
  - call: read_as_both
    with:
      path: ${settings.api_ext_systems}
      pick: ${inherited}.${settings.fields.value}
      login: ${login}
      password: ${password}
    if: ${compare_defaults}
  - {compare: "${of_domain}", equals: "${of_super_domain}", if: "${compare_defaults}"}
