title: Create an event URL in a domain
verifies: true
parameters:
  - {name: url, default: "https://events.invalid/${unique}"}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_event_url, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_event_urls}
      name: ${url}
      record:
        ${settings.fields.url}: ${url}
        ${settings.fields.domain}: ${domain}
  - {set: seeded_event_url, value: "${url}"}
