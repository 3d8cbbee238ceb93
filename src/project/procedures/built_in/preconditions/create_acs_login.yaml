title: Create a login that devices give the ACS
verifies: true
parameters:
  - {name: login, default: "acs-${unique}"}
  - {name: password, type: secret, default: "Aa1-${unique.acs}"}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_acs_login, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_acs_logins}
      name: ${login}
      record:
        ${settings.fields.login}: ${login}
        ${settings.fields.password}: ${password}
        ${settings.fields.domain}: ${domain}
      stored:
        ${settings.fields.login}: ${login}
  - {set: seeded_acs_login, value: "${login}"}
