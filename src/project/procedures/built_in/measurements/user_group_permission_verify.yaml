title: Check a user group's permissions in one area
verifies: true
parameters:
  - {name: target, help: "The area, such as Domains"}
  - {name: permissions, type: list, help: "All that it has there, such as [View, Execute]"}
  - {name: group, default: "${seeded_user_group}"}
steps:
  - call: find_record
    with: {list: "${settings.api_user_groups}", field: "${settings.fields.name}", value: "${group}"}
  - call: portal_request
    with: {path: "${settings.api_user_groups}/${record_id}", pick: "$.${settings.fields.permissions}['${target}'][*]"}
  - call: expect_same_items
    with: {found: "${answer}", wanted: "${permissions}"}
