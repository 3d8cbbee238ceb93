title: Have the ACS generate credentials for devices until the case ends
verifies: true
parameters:
  - {name: auth, default: Digest, choices: [Basic, Digest]}
steps:
  - call: set_acs_param
    with: {name: "${settings.fields.cpeLogin}", value: "${auth}"}
  - call: set_acs_param
    with: {name: "${settings.fields.generateCredentials}", value: true}
