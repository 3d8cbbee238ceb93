# A case is a list of steps. Each names a control as a person would: by its label or its text.
id: C1
title: Sign in and out
project: Harbor
section: Access
priority: Critical
type: Smoke
tags: [smoke, access]

steps:
  - open: /
  - fill: Email
    value: ${email}                   # variables come from casebook.yaml
  - fill: Password
    value: ${demo_password}
  - click: Sign in
  - expect_url: /devices.html
  - expect_text: 6 devices

  - click: Sign out
  - expect_text: Welcome back
