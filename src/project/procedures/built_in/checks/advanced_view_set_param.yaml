title: Type the values of parameters in the Advanced View, and leave them unsaved
parameters:
  - {name: target, default: "", help: A parameter's name}
  - {name: value, default: ""}
  - {name: params, type: list, default: [], help: "Several, each as {name: …, value: …}"}
steps:
  - conclude: blocked
    because: Give `nav_target` and `value`, or `params`.
    if: ${target} == ""
    unless: ${params}
  - call: begin_editing
  - set: field
    value: css=input, textarea, select, [role=combobox]
  - {fill: "${field}", in: "${target}", value: "${value}", or_select: true, if: '${target} != ""'}
  - {fill: "${field}", in: "${item.name}", value: "${item.value}", or_select: true, for_each: "${params}", if: "${params}"}
