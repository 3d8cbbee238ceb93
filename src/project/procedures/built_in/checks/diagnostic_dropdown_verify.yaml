title: Check how many options a dropdown has, or the highest number among them
verifies: true
parameters:
  - {name: target, help: The dropdown's label}
  - {name: min_count, type: number, default: ""}
  - {name: max_value, type: number, default: "", help: The highest option}
steps:
  - conclude: blocked
    because: Give `min_count`, `max_value` or both.
    if: ${min_count}${max_value} == ""
  - {remember: options, options: "${target}"}
  - {compare: "${options}", length: ">=${min_count}", if: '${min_count} != ""'}
  - {compare: "${options}", contains: "${max_value}", if: '${max_value} != ""'}
  - compare: ${item}
    at_most: ${max_value}
    for_each: ${options}
    if: ['${max_value} != ""', {compare: "${item}", matches: '^-?[0-9]'}]
