title: Fetch an uploaded file, and check that it arrives
verifies: true
parameters:
  - {name: target, default: "${uploaded_file|seeded_upload_file}", help: The file's name}
  - {name: contains, type: list, default: "", help: Texts that it must hold}
steps:
  - {download: "${settings.get_file_button}", in: "${target}", contains: "${contains}"}
