title: Click a button of the action bar
parameters:
  - {name: target, help: The button's label}
steps:
  - {click: "${target}", in: "${settings.action_bar}"}
