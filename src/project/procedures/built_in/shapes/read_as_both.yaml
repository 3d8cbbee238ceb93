title: Read the same thing as a domain's user and as the super domain
parameters:
  - {name: path}
  - {name: pick, help: A JSONPath}
  - {name: login, default: "${domain_user}", help: A user of the domain}
  - {name: password, type: secret, default: "${domain_password}"}
returns: [of_domain, of_super_domain]
steps:
  - call: portal_request
    with: {path: "${path}", pick: "${pick}"}
    remember: {of_super_domain: answer}
  - call: portal_request
    with: {path: "${path}", pick: "${pick}", login: "${login}", password: "${password}"}
    remember: {of_domain: answer}
