title: Add a file in File Management, and check that the list shows it
verifies: true
parameters:
  - {name: target, default: "file-${unique}.bin", help: The file's name}
  - {name: content, default: "${unique}", help: "Its text; empty takes the file of that name from _files/"}
  - {name: file_type, default: ""}
returns: [uploaded_file]
steps:
  - {call: open_add_form, with: {field: "${settings.labels.Save}"}}
  - {select: "${settings.labels.File type}", value: "${file_type}", if: "${file_type}"}
  - {upload: "${settings.file_field}", file: "${target}", content: "${content}"}
  - {set: uploaded_file, value: "${target}"}
  - {call: save_new_row, with: {name: "${target}"}}
