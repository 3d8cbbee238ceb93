title: Create the security record that admits an MQTT device
verifies: true
parameters:
  - {name: login, default: "mqtt-${unique}"}
  - {name: password, type: secret, default: "Aa1-${unique.mqtt}"}
  - {name: domain, default: "${run_domain|settings.super_domain}", help: The domain that it belongs to}
returns: [seeded_mqtt_security, seeded_name]
steps:
  - call: seed_record
    with:
      list: ${settings.api_mqtt_security}
      name: ${login}
      record:
        ${settings.fields.login}: ${login}
        ${settings.fields.password}: ${password}
        ${settings.fields.domain}: ${domain}
      stored:
        ${settings.fields.login}: ${login}
  - {set: seeded_mqtt_security, value: "${login}"}
