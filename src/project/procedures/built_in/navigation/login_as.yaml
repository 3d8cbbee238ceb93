title: Log in as a user of a domain
verifies: true
parameters:
  - {name: target, default: "", help: The user's name}
  - {name: login, default: "", help: "The user's name, if it is not the target"}
  - {name: password, type: secret, default: "${domain_password|credentials.password}"}
  - {name: domain, default: "", help: For a form that has a Domain field}
steps:
  - set: login
    value: ${target}
    unless: ${login}
  - set: login
    value: ${domain_user|}
    unless: ${login}
  - call: login
    with: {username: "${login}", password: "${password}", domain: "${domain}"}
