title: Check whether a user's list has a record
verifies: true
parameters:
  - {name: list, help: The path of the collection}
  - {name: record, help: Fields that tell it}
  - {name: expect_state, default: present, choices: [present, absent]}
  - {name: patience, default: ""}
  - {name: login, default: "${settings.api_username|credentials.username}", help: Whose request it is}
  - {name: password, type: secret, default: "${settings.api_password|credentials.password}"}
steps:
  - {set: test, value: contains}
  - {set: test, value: not_contains, if: "${expect_state} == absent"}
  - call: portal_request
    with:
      path: ${list}
      at: ${settings.api_items}
      value: {"${test}": "${record}"}
      patience: ${patience}
      login: ${login}
      password: ${password}
