title: Pick a filter that shows the seeded record, for list_filter_verify to read later
verifies: true
parameters:
  - name: target
    default: seeded
    choices: [seeded, "seeded:group_update", "seeded:monitoring", "seeded:file_management"]
returns: [list_filter, list_filter_value, list_filter_record, list_filter_removed]
steps:
  - {set: list_filter_record, value: "${seeded_profile|}", if: "${target} == seeded"}
  - {set: list_filter_record, value: "${seeded_group_update|}", if: "${target} == seeded:group_update"}
  - {set: list_filter_record, value: "${seeded_monitoring|}", if: "${target} == seeded:monitoring"}
  - {set: list_filter_record, value: "${seeded_file_management|}", if: "${target} == seeded:file_management"}
  - conclude: blocked
    because: No precondition has created the record that `${target}` stands for.
    unless: ${list_filter_record}
  - {set: list_filter, value: "${settings.labels.Manufacturer}"}
  - {set: list_filter, value: "${settings.labels.Profile status}", if: "${target} == seeded"}
  - {remember: unfiltered, column: "${settings.labels.Name}", unless: "${target} == seeded"}
  - {remember: options, options: "${list_filter}"}
  # The list falls back to All or to Active, so keeping one of those would show nothing.
  - call: try_list_filter
    with: {filter: "${list_filter}", option: "${item}", record: "${list_filter_record}", unfiltered: "${unfiltered|}"}
    for_each: ${options}
    if: ["${item} != ${settings.labels.All}", "${item} != ${settings.labels.Active}", '${list_filter_value|} == ""']
  - conclude: failed
    because: No option of ${list_filter} narrows the list and shows ${list_filter_record}.
    if: ${list_filter_value|} == ""
