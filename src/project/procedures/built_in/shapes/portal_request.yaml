title: Call the portal's REST API as one of its users, and check the answer
verifies: true
parameters:
  - {name: path}
  - {name: method, default: GET}
  - {name: body, default: ""}
  - {name: status, default: 2xx}
  - {name: at, default: body, help: A JSONPath to check}
  - {name: value, default: {exists: true}, help: "What must be there, or a map of tests"}
  - {name: patience, default: "", help: For how long to repeat a GET}
  - {name: pick, default: body, help: The JSONPath of what to return as the answer}
  - {name: login, default: "${settings.api_username|credentials.username}", help: Whose request it is}
  - {name: password, type: secret, default: "${settings.api_password|credentials.password}"}
returns: [answer, answer_status]
steps:
  # Each account has a session of its own, so the case's browser stays signed in as it is.
  - call: portal_sign_in
    with: {login: "${login}", password: "${password}"}
    as: API user ${login}
  - http: ${method} ${settings.api_url}${path}
    as: API user ${login}
    token: ${token|}
    json: ${body}
    retry_for: ${patience}
    expect:
      status: ${status}
      ${at}: ${value}
    remember:
      answer: ${pick}
      answer_status: status
