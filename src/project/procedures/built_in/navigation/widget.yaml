title: Open a widget of the dashboard
parameters:
  - {name: target, help: The widget's caption}
steps:
  - click: ${target}
