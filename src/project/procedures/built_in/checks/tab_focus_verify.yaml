title: Press Tab, and check which control has the focus
verifies: true
parameters:
  - {name: target, help: Its label}
steps:
  - press: Tab
  - {call: focus_verify, with: {target: "${target}"}}
