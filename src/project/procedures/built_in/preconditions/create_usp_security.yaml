title: Create the USP Security row that admits an agent
verifies: true
parameters:
  - {name: mask, default: "proto::${unique}*", help: The Endpoint-ID mask}
  - {name: mtp, default: STOMP}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_usp_security, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_usp_security}
      name: ${mask}
      record:
        ${settings.fields.mask}: ${mask}
        ${settings.fields.mtp}: ${mtp}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_usp_security, value: "${mask}"}
