title: Log in with a name and a password
verifies: true
parameters:
  - {name: username, default: "${credentials.username}", help: The name or address to log in with}
  - {name: password, type: secret, default: "${credentials.password}"}
  - {name: page, default: "", help: "Where the form is, if the base URL does not lead to it"}
steps:
  - open: ${page}
    if: ${page}
  - fill: css=input:is([autocomplete~=username], [type=email], [type=text], :not([type]))
    nth: 1
    value: ${username}
  - fill: css=input[type=password]
    value: ${password}
  - press: Enter
  - expect_text: The check of a login is not built yet
    timeout: 1ms
