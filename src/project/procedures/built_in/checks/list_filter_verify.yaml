title: Check that the list still has the filter that apply_list_filter picked
verifies: true
steps:
  - conclude: blocked
    because: No `apply_list_filter` step has picked a filter.
    if: ${list_filter_value|} == ""
  - {expect_value: "${list_filter|}", value: "${list_filter_value|}"}
  - {expect_column: "${settings.labels.Name}", includes: "${list_filter_record|}", excludes: "${list_filter_removed|}"}
