# Every row has an Edit button, so `in` says which one: the row that holds this text.
id: C4
title: Rename a device
project: Harbor
section: Devices
priority: High
type: Functional
tags: [smoke, devices]

steps:
  - click: Edit
    in: dev-003
  - expect_value: Device name
    value: Roof sensor
  - fill: Device name
    value: Weather station
  - click: Save
  - expect_text: Device saved
  - expect_text: Weather station
    in: dev-003
  - expect_no_text: Roof sensor
