title: Switch to a tab
parameters:
  - {name: target, help: The tab's label}
steps:
  - set: place
    value: css=body
  - set: place
    value: "css=[role=tablist]"
    if: {expect_text: "${target}", in: "css=[role=tablist]", timeout: 300ms}
  - click: ${target}
    in: ${place}
