# Keys that Casebook does not know, such as `owner`, are kept when the case is saved.
id: C8
title: The team needs a name
project: Harbor
section: Settings
priority: Low
type: Functional
tags: [settings, negative]

owner: Platform team

steps:
  - open: /settings.html
  - fill: Team name
    value: ""
  - click: Save changes
  - expect_text: Enter a name for the team
  - expect_no_text: Settings saved
