# Saves a form, loads the page again and checks what the fields hold.
id: C7
title: Alert settings are kept
project: Harbor
section: Settings
priority: Medium
type: Regression
tags: [settings]

steps:
  - click: Settings
  - select: Time zone
    value: Tokyo
  - fill: Pager code
    value: 00042                      # typed as written, with its zeros
  - check: Firmware updates
  - uncheck: Weekly summary
  - click: Save changes
  - expect_text: Settings saved

  - open: /settings.html
  - expect_value: Time zone
    value: Tokyo
  - expect_value: Pager code
    value: 00042
  - expect_text: You get alerts for outages and firmware updates.
