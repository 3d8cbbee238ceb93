title: Click an item of the sidebar
parameters:
  - {name: target, help: The item's label}
steps:
  - set: place
    value: css=body
  - set: place
    value: "css=nav, aside, [role=navigation], mat-sidenav"
    if: {expect_text: "${target}", in: "css=nav, aside, [role=navigation], mat-sidenav", timeout: 300ms}
  - click: ${target}
    in: ${place}
