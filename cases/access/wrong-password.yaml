# A case passes only when its checks hold. Change a text below and run it to see a failure's report.
id: C2
title: A wrong password is refused
project: Harbor
section: Access
priority: High
type: Security
tags: [access, negative]

steps:
  - open: /
  - fill: Email
    value: ${email}
  - fill: Password
    value: not-the-one
  - press: Enter                      # keys go to the field that has the focus
  - expect_text: That email and password do not match
  - expect_no_text: Sign out
