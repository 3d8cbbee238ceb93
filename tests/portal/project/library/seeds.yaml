title: Records and settings are seeded, read back and removed
tenant_suffix: tokens
wrong_portal: forgetful
steps:
  - {call: create_domain, x-fails-with: "404"}
  - {call: create_domain, with: {name: Inner, parent: North}, x-fails-with: "404"}
  - {call: create_domain_settings, with: {section: session, field: timeout, value: 5, domain: Inner}, x-fails-with: "404"}
  - {call: create_event_url, x-fails-with: "404"}
  - {call: create_ext_system_override, with: {name: Billing, value: "https://own.invalid", domain: Inner}, x-fails-with: "404"}
  - {call: move_device_to_domain, with: {domain: Inner}, x-fails-with: "contains {domain: Inner}"}
  - {call: create_monitoring, with: {parameters: [Device.DeviceInfo.UpTime]}, x-fails-with: "404"}
  - {call: trigger_monitoring_tasks, x-fails-with: "404"}
  - {call: delete_monitoring, with: {device: SN-03}, x-fails-with: "status"}
  - {call: create_group_update, with: {diagnostics: [IPPingDiagnostic], reactivation: true}, x-fails-with: "404"}
  - {call: set_acs_param, with: {name: overwriteProvisionParameters, value: true}, x-fails-with: "overwriteProvisionParameters: true"}
  - {call: set_cpe_login_generate, x-fails-with: "cpeLogin: Digest"}
  - {call: set_ui_setting, with: {name: advancedView, value: true}, x-fails-with: "advancedView: true"}
  - {call: set_tariff, x-fails-with: "404"}
  - {call: set_tariff_dynamic, with: {download: 10}, x-fails-with: "404"}
  - {call: add_deployment_file, x-fails-with: "404"}
  - {call: add_download_file, x-fails-with: "404"}
  - {call: add_upload_file, x-fails-with: "404"}
  - {call: create_nbi_device, x-fails-with: "404"}
  - {call: create_view, x-fails-with: "404"}
  - {call: create_automation, x-fails-with: "404"}
  - {call: create_group_condition, x-fails-with: "404"}
  - {call: create_user_group, with: {permissions: {Domains: [View]}}, x-fails-with: "404"}
  - {call: create_device_profile, x-fails-with: "404"}
  - {call: create_acs_login, x-fails-with: "404"}
  - {call: create_whitelist, x-fails-with: "404"}
  - {call: create_usp_security, x-fails-with: "404"}
  - {call: create_mqtt_security, x-fails-with: "404"}
  - {call: start_trace, x-fails-with: "404"}
