title: Log in with a name and a password
verifies: true
parameters:
  - {name: username, default: "${credentials.username}", help: The name or address to log in with}
  - {name: password, type: secret, default: "${credentials.password}"}
  - {name: domain, default: "", help: For a form that has a Domain field}
  - {name: page, default: "", help: "Where the form is, if the base URL does not lead to it"}
steps:
  - open: ${page}
    if: ${page}
  - open: /login
    if: ${page} == ""
    unless: {expect_state: "css=input[type=password], input[autocomplete~=username]", nth: 1, value: visible, timeout: 2s}
  # A form is preferred, so that a search box above it is left alone.
  - set: form
    value: ":root"
  - set: form
    value: "form:has([type=password], [autocomplete~=username])"
    if: {expect_state: "css=form:has([type=password], [autocomplete~=username])", nth: 1, value: visible, timeout: 1ms}
  - fill: css=${form} input:is([type=text], [type=email], [type=tel], :not([type])):not([name*=domain i], [id*=domain i])
    nth: 1
    value: ${username}
  - fill: Domain
    value: ${domain}
    if: ${domain}
  # Some forms ask for the password on a second page.
  - press: Enter
    unless: {expect_state: "css=input[type=password]", nth: 1, value: visible, timeout: 1ms}
  - fill: css=input[type=password]
    nth: 1
    value: ${password}
  - set: button
    value: ""
  - set: button
    value: ${item}
    for_each: [Submit, Sign In, Log In, Login, Log in, Sign in]
    if:
      - {expect_count: "css=form:has([type=password]) :is([type=submit], button:not([type]))", value: 0, timeout: 1ms}
      - {expect_text: "${item}", in: "css=button, [role=button], [type=button]", timeout: 1ms}
  - click: ${button}
    if: ${button}
  - press: Enter
    unless: ${button}
  - expect_state: css=input[type=password]
    value: hidden
