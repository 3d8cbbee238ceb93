title: Check that two lists have the same items, in any order
verifies: true
parameters:
  - {name: found, type: list}
  - {name: wanted, type: list}
steps:
  - {compare: "${found}", contains: "${item}", for_each: "${wanted}"}
  - {compare: "${wanted}", contains: "${item}", for_each: "${found}", if: "${found}"}
