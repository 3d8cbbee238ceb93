title: Pick an option of a dropdown, or else the radio button of that name
parameters: [dropdown, option]
steps:
  - set: is_radio
    value: true
    if:
      - {expect_count: "css=[type=radio], [role=radio]", in: "${dropdown}", value: ">0", timeout: 200ms}
      - {expect_text: "${option}", in: "${dropdown}", timeout: 200ms}
  - {check: "${option}", in: "${dropdown}", if: "${is_radio}"}
  - {select: "${dropdown}", value: "${option}", unless: "${is_radio}"}
