title: Have the device upload a file, and check that the list shows it
verifies: true
parameters:
  - {name: target, default: "upload-${unique}.txt", help: The file's name}
  - {name: file_type, default: ""}
  - {name: url, default: "", help: "Where to, if not to the portal's default"}
returns: [uploaded_file]
steps:
  - call: upload_open_form
  - {select: "${settings.labels.File type}", value: "${file_type}", if: "${file_type}"}
  - {fill: "${settings.labels.File name}", value: "${target}"}
  - {check: "${settings.upload_url_mode}", if: "${url}"}
  - {fill: "${settings.labels.URL}", value: "${url}", if: "${url}"}
  - {set: uploaded_file, value: "${target}"}
  - {call: save_new_row, with: {name: "${target}"}}
