title: Add a row to the filter
parameters:
  - {name: target, default: "${settings.new_filter_button}"}
steps:
  - {click: "${target}", wait_for_content_change: true}
