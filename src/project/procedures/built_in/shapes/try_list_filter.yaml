title: Pick an option of a filter, and return it if the list then shows a record
parameters:
  - filter
  - option
  - record
  - {name: unfiltered, type: list, help: "If there are any, the filter must remove one of these rows"}
returns: [list_filter_value, list_filter_removed]
steps:
  - {select: "${filter}", value: "${option}"}
  - {remember: rows, column: "${settings.labels.Name}"}
  - {set: list_filter_removed, value: ""}
  - set: list_filter_removed
    value: ${item}
    for_each: ${unfiltered}
    if: ["${unfiltered}", '${item} != ""', {compare: "${rows}", not_contains: "${item}"}]
  - set: list_filter_value
    value: ${option}
    if: {compare: "${rows}", contains: "${record}"}
    unless: ["${unfiltered}", '${list_filter_removed} == ""']
