title: Log in with a name and a password
verifies: true
parameters:
  - {name: username, default: "${domain_user|credentials.username}", help: The name or address to log in with}
  - {name: password, type: secret, default: "${domain_password|credentials.password}"}
  - {name: domain, default: "", help: For a form that has a Domain field}
  - {name: page, default: "", help: "Where the form is, if the base URL does not lead to it"}
steps:
  # `create_domain_user` has signed in already, so no form may be left to fill.
  - new_session: true
    if: ${domain_user|}
    unless: {expect_state: "css=input[type=password]", nth: 1, value: visible, timeout: 200ms}
  - open: ${page}
    if: ${page}
  - call: reveal_login_form
    if: ${settings.login_link}
  - set: has_no_form
    value: true
    if: ${page} == ""
    unless: {expect_state: "css=input[type=password], input[autocomplete~=username]", nth: 1, value: visible, timeout: 5s}
  - open: /login
    if: ${has_no_form}
  - call: reveal_login_form
    if: ["${settings.login_link}", "${has_no_form}"]
  # The field for the name is the first of the last of these kinds that the page has.
  - set: kinds
    value: input:is([type=text], [type=email], [type=tel], :not([type])):not([name*=search i], [placeholder*=search i], [name=q], [name*=domain i], [id*=domain i])
  - set: name_field
    value: css=${kinds}
  - set: name_field
    value: css=${item}
    for_each:
      - form:has([type=password]) ${kinds}
      - form:has([type=password]) ${kinds}:is([type=email], [name*=user i], [name*=mail i], [name*=login i], [id*=user i])
      - input[autocomplete~=username]
    if: {expect_state: "css=${item}", nth: 1, value: visible, timeout: 1ms}
  - fill: ${name_field}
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
  # Enter sends a form that has a submit button. Any other needs a click.
  - set: can_submit
    value: true
    if: {expect_count: "css=form:has([type=password]) :is([type=submit], button:not([type]))", value: ">0", timeout: 1ms}
  - set: button
    value: ${item}
    for_each: [Continue, Submit, Sign In, Log In, Login, Log in, Sign in]
    unless: ${can_submit}
    if: {expect_text: "${item}", in: "css=button, [role=button], [type=button]", timeout: 1ms}
  - click: ${button}
    if: ${button}
  - press: Enter
    unless: ${button}
  - expect_login: true
  - click: ${item}
    for_each: ${settings.login_popups}
    if: ["${settings.login_popups}", {expect_state: "${item}", nth: 1, value: visible}]
