title: Create a user of the domain, and sign in as that user
verifies: true
parameters:
  - {name: login, default: "user-${unique}"}
  - {name: password, type: secret, default: "Aa1-${unique.user}"}
  - {name: domain, default: "${run_domain}"}
  - {name: group, default: "${seeded_user_group|}", help: The user's group}
returns: [domain_user, domain_password, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_users}
      name: ${login}
      record:
        ${settings.fields.login}: ${login}
        ${settings.fields.password}: ${password}
        ${settings.fields.domain}: ${domain}
        ${settings.fields.group}: ${group}
      stored:
        ${settings.fields.login}: ${login}
        ${settings.fields.domain}: ${domain}
  - new_session: true
  - {set: typed_domain, value: "${domain}", if: "${settings.login_takes_domain}"}
  - call: login_as
    with: {login: "${login}", password: "${password}", domain: "${typed_domain|}"}
  # From here on, these are the defaults of `login` and `login_as`.
  - {set: domain_user, value: "${login}"}
  - {set: domain_password, value: "${password}"}
