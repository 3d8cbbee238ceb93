# Checks wait for the page, for 10 seconds unless a step has its own `timeout`.
id: C3
title: Search and filter the devices
project: Harbor
section: Devices
priority: High
type: Functional
tags: [smoke, devices]

steps:
  - fill: Search devices
    value: gateway
  - expect_text: 2 devices
  - expect_no_text: Roof sensor

  - select: Show
    value: Offline
  - expect_text: 1 device
  - expect_text: Warehouse gateway

  # An empty value clears the field.
  - fill: Search devices
    value: ""
  - expect_text: Dock camera
    timeout: 2s
