title: Give a list of serials to the import, as a file with one on each line
parameters:
  - {name: serials, type: list, default: "${device_serial}"}
  - {name: target, default: "${settings.import_field}", help: The file field or its button}
  - {name: file_name, default: serials.csv}
returns: [serials]
steps:
  - {upload: "${target}", file: "${file_name}", content: "${serials}"}
