title: Delete an uploaded file, and check that the list no longer shows it
verifies: true
parameters:
  - {name: target, default: "${uploaded_file|seeded_upload_file}", help: The file's name}
  - {name: from_ftp, type: flag, default: false, help: Deletes it from the FTP server too}
steps:
  - {set: box, value: "${settings.delete_from_ftp_box}", if: "${from_ftp}"}
  - {call: delete_row, with: {target: "${target}", box: "${box|}"}}
  - {call: expect_listed, with: {target: "${target}", expect_state: absent}}
