title: Click a node of the tree, and check that the selection reaches other nodes
verifies: true
parameters:
  - {name: target, help: The node}
  - {name: cascade, type: list, help: The nodes that must be selected with it}
steps:
  - {click: "${target}", in: "${settings.tree}"}
  - {expect_state: "${target}", in: "${settings.tree}", value: selected}
  - {expect_state: "${item}", in: "${settings.tree}", value: selected, for_each: "${cascade}"}
