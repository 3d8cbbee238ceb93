# Clicks, keys and pointer moves are real browser input, so tooltips and shortcuts work.
id: C5
title: Look at a device's details
project: Harbor
section: Devices
priority: Low
type: Usability
tags: [devices]

steps:
  - hover: Offline
    in: dev-002
  - expect_text: Last seen 3 hours ago

  - double_click: Warehouse gateway
  - expect_value: Location
    value: Rotterdam
  - press: Escape
  - expect_no_text: Edit device
