title: Check that the passwords which Device activity has logged during the case are masked, or plain
verifies: true
parameters:
  - {name: expect_state, choices: [masked, plain]}
steps:
  - remember: rows
    columns:
      task: ${settings.labels.Task name}
      parameter: ${settings.labels.Parameter name}
      value: ${settings.labels.Value}
      time: ${settings.activity_time_column}
  - call: judge_logged_password
    with: {row: "${item}", expect_state: "${expect_state}"}
    for_each: ${rows}
    if:
      - ${rows}
      - ${item.task} == ${settings.labels.Set parameter values}
      - ${item.value} != ""
      - {compare: "${item.parameter}", matches: "(?i)password$"}
      - {compare: "${item.time}${settings.time_zone}", at_least: "${started}"}
  - conclude: inconclusive
    because: No row that is dated ${started} or later sets a password.
    unless: ${is_judged}
