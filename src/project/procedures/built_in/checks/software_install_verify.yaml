title: Check that the list has the task that installs a package, and that it is completed
verifies: true
parameters:
  - {name: target, help: The package; give a slow task `poll`}
steps:
  - {call: expect_listed, with: {target: "${target}"}}
  - {expect_cell: "${settings.labels.Status}", in: "${target}", value: "${settings.task_done}"}
