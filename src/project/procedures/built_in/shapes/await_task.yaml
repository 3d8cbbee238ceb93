title: Wait until a task of the portal is completed
verifies: true
parameters:
  - {name: path}
  - {name: login, default: "${settings.api_username|credentials.username}", help: Whose request it is}
  - {name: password, type: secret, default: "${settings.api_password|credentials.password}"}
steps:
  - call: portal_request
    with:
      path: ${path}
      at: $.${settings.fields.state}
      value: ${settings.task_done}
      patience: ${settings.task_wait}
      login: ${login}
      password: ${password}
