title: Start a task of the portal, and wait until it is completed
verifies: true
parameters:
  - {name: list, help: The path of its collection}
  - {name: task}
  - {name: login, default: "${settings.api_username|credentials.username}", help: Whose request it is}
  - {name: password, type: secret, default: "${settings.api_password|credentials.password}"}
steps:
  - call: portal_request
    with:
      method: POST
      path: ${list}
      body: ${task}
      pick: $.${settings.fields.id}
      login: ${login}
      password: ${password}
  - call: await_task
    with:
      path: ${list}/${answer}
      login: ${login}
      password: ${password}
