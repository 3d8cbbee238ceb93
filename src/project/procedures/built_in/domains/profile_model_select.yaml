title: Pick the model of a profile
parameters:
  - {name: target, help: The model}
  - {name: manufacturer, default: ""}
steps:
  - call: device_model_select
    with: {target: "${target}", manufacturer: "${manufacturer}", field: "${settings.profile_model_field}"}
