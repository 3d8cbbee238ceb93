# Runs before each case in this folder and below it, so they all start signed in.
title: Sign in
steps:
  - open: /
  - fill: Email
    value: ${email}
  - fill: Password
    value: ${demo_password}
  - click: Sign in
  - expect_url: /devices.html
