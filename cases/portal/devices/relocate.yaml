# A case in plain English. The editor shows what each sentence will do, and so does `casebook explain`.
id: C9
title: Move a device to another site
project: Harbor
section: Devices
priority: Medium
type: Functional
tags: [devices, english]

preconditions:
  - The user is on the devices page   # casebook.yaml names this page
steps:
  - action: Click Edit in the row for dev-003
    expected: The Device name field contains "Roof sensor"
  - action: Enter "Pier 9" in the Location field and click Save
    expected: The message "Device saved" appears
  - Type "Roof" into the Search devices box
postconditions:
  - The row "dev-003" shows "Pier 9"
  - The page does not show "Dock camera"
