title: Scroll a task form's parameters to their end, and check that the last row is above the Save and Cancel bar
verifies: true
parameters:
  - {name: mode, default: tab, choices: [tab, advanced]}
steps:
  - {set: area, value: "${settings.tab_parameters}", if: "${mode} == tab"}
  - {set: area, value: "${settings.advanced_parameters}", if: "${mode} == advanced"}
  - {scroll: bottom, in: "${area}"}
  - {expect_above: "${settings.last_row}", in: "${area}", value: "${settings.form_bar}"}
