title: Sign in to Casebook
parameters: [user]
verifies: true
keep_login: true
steps:
  - call: login
    with: {username: "${user}", password: "${secrets.PASSWORD}"}
  - expect_text: ${user}
    in: css=.account
