title: Compare what a domain's user and the super domain have in a list
verifies: true
parameters:
  - {name: list, help: The path of the collection}
  - {name: relation, choices: [same, fewer, present, absent]}
  - {name: login, default: "${domain_user}", help: A user of the domain}
  - {name: password, type: secret, default: "${domain_password}"}
steps:
  - call: read_as_both
    with:
      path: ${list}
      pick: ${settings.api_items}[*].${settings.fields.name}
      login: ${login}
      password: ${password}
  - conclude: inconclusive
    because: The super domain's list is empty, so there is nothing to compare with.
    unless: ${of_super_domain}
  - compare: ${of_domain}
    contains: ${item}
    for_each: ${of_super_domain}
    if: ["${of_super_domain}", {compare: "${relation}", one_of: [same, present]}]
  - compare: ${of_domain}
    not_contains: ${item}
    for_each: ${of_super_domain}
    if: ["${of_super_domain}", "${relation} == absent"]
  - compare: ${of_super_domain}
    contains: ${item}
    for_each: ${of_domain}
    if: ["${of_domain}", {compare: "${relation}", one_of: [same, fewer]}]
  - set: is_hidden
    value: true
    for_each: ${of_super_domain}
    if: ["${of_super_domain}", {compare: "${of_domain}", not_contains: "${item}"}]
  - conclude: failed
    because: The domain's user sees all that the super domain does.
    if: ["${of_super_domain}", "${relation} == fewer"]
    unless: ${is_hidden}
