title: Move the device to a domain, and check that only that domain's user sees it
verifies: true
parameters:
  - {name: other_login, help: A user of the domain that it leaves}
  - {name: other_password, type: secret}
  - {name: device, default: "${device_serial}", help: The device's serial}
  - {name: domain, default: "${run_domain}", help: Where it goes}
  - {name: login, default: "${domain_user}", help: A user of the domain}
  - {name: password, type: secret, default: "${domain_password}"}
steps:
  - call: expect_record
    with:
      list: ${settings.api_devices}
      record: &device {"${settings.fields.serial}": "${device}"}
      login: ${other_login}
      password: ${other_password}
  - call: move_device_to_domain
    with: {device: "${device}", domain: "${domain}"}
  - call: expect_record
    with:
      list: ${settings.api_devices}
      record: *device
      patience: ${settings.task_wait}
      login: ${login}
      password: ${password}
  - call: expect_record
    with:
      list: ${settings.api_devices}
      record: *device
      expect_state: absent
      patience: ${settings.task_wait}
      login: ${other_login}
      password: ${other_password}
