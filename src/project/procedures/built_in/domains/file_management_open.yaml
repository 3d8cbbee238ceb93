title: Go to File Management, and open a file's row if one is named
parameters:
  - {name: target, default: "", help: The file's name}
steps:
  - {call: sidebar, with: {target: "${settings.labels.File Management}"}}
  - {call: open_list_row, with: {target: "${target}"}, if: '${target} != ""'}
