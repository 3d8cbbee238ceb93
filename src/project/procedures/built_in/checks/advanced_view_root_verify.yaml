title: Check with which root the Advanced View's tree begins
verifies: true
parameters:
  - {name: target, help: Such as Device or InternetGatewayDevice}
steps:
  - {remember: root, in: "${settings.tree}", pattern: '[\w-]+(?:\.[\w-]+)*'}
  - {compare: "${target}", one_of: ["${root}", "${root}."]}
