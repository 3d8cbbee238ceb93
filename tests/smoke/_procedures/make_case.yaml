title: Write a case in the form
parameters: [id, title]
returns: [file]
steps:
  - open: /cases/new
  - {fill: Title, value: "${title}"}
  - {fill: Test ID, value: "${id}"}
  - click: Add step
  - click: Expect text
  - {fill: Text, value: Sign in}
  - click: Save
  - {set: file, value: "${id}.yaml"}
  - expect_url: /cases/${file}
undo:
  - http: DELETE /api/tests/${file}
    headers: {Authorization: "Bearer ${secrets.KEY}"}
