title: Check whether a domain's user sees the super domain's external systems
verifies: true
parameters:
  - {name: expect_state, default: present, choices: [present, absent]}
  - {name: login, default: "${domain_user}", help: A user of the domain}
  - {name: password, type: secret, default: "${domain_password}"}
steps:
  - call: expect_scope
    with:
      list: ${settings.api_ext_systems}
      relation: ${expect_state}
      login: ${login}
      password: ${password}
