title: Compare the unused models of a domain's user with the super domain's
verifies: true
parameters:
  - {name: expect_state, default: fewer, choices: [fewer, same]}
  - {name: login, default: "${domain_user}", help: A user of the domain}
  - {name: password, type: secret, default: "${domain_password}"}
steps:
  - call: expect_scope
    with:
      list: ${settings.api_unused_models}
      relation: ${expect_state}
      login: ${login}
      password: ${password}
