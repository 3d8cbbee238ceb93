title: Log in as a user of a domain
verifies: true
parameters:
  - {name: login, help: The user's name}
  - {name: password, type: secret, default: "${credentials.password}"}
steps:
  - call: login
    with: {username: "${login}", password: "${password}"}
