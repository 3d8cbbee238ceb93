# Each case has a fresh browser, so what this one removes is still there for the others.
id: C6
title: Remove a device
project: Harbor
section: Devices
priority: Medium
type: Functional
tags: [devices]

steps:
  - check: Select Dock camera
  - click: Remove selected
  - expect_text: Remove 1 device?
  - action: Confirm in the dialog     # `action` names a step in reports
    click: Yes, remove
  - expect_text: 5 devices
  - expect_no_text: Dock camera
