title: Hover over something in the open dialog
parameters:
  - {name: target, help: Its label}
steps:
  - hover: ${target}
    in: css=dialog[open], [role=dialog], [role=alertdialog]
