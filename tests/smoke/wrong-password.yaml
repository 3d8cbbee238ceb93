title: A wrong password does not sign in
steps:
  - {fill: Username, value: "${unique}"}
  - {fill: Password, value: not the password}
  - click: Sign in
  - expect_state: css=[role=alert]
    value: visible
  - expect_no_text: Trash
