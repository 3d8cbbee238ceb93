title: Type into Description, Username and Password, and check that each holds it
verifies: true
parameters:
  - {name: description, default: "download-${unique}"}
  - {name: username, default: "user-${unique}"}
  - {name: password, type: secret, default: "Aa1-${unique.download}"}
steps:
  - {call: open_add_form, with: {field: "${settings.labels.Description}"}}
  - fill: ${item.label}
    value: ${item.text}
    for_each: &fields
      - {label: "${settings.labels.Description}", text: "${description}"}
      - {label: "${settings.labels.Username}", text: "${username}"}
      - {label: "${settings.labels.Password}", text: "${password}"}
  - expect_value: ${item.label}
    value: ${item.text}
    for_each: *fields
