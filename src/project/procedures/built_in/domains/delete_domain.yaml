title: Delete a domain, and check that the list no longer shows it
verifies: true
parameters:
  - {name: target, default: "${subdomain|run_domain}", help: Its name}
steps:
  - {call: delete_row, with: {target: "${target}"}}
  - {call: expect_listed, with: {target: "${target}", expect_state: absent}}
