title: Click a row's Delete, and confirm if the page asks
parameters:
  - {name: target, help: Text of the row}
  - {name: box, default: "", help: A box to tick in the confirmation}
steps:
  - {click: "${settings.labels.Delete}", in: "${target}"}
  - {check: "${box}", in: "${settings.dialog}", if: "${box}"}
  - click: ${settings.confirm_button}
    in: ${settings.dialog}
    if: {expect_count: "${settings.dialog}", value: ">0"}
