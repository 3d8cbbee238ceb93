title: Give a file to the import
parameters:
  - {name: file, help: "Under _files/, or attached to the case"}
  - {name: target, default: "${settings.import_field}", help: The file field or its button}
steps:
  - {upload: "${target}", file: "${file}"}
