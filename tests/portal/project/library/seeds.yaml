title: Records and settings are seeded, read back and removed
tenant_suffix: tokens
wrong_portal: forgetful
steps:
  - {call: create_domain, fails_with: "404"}
  - {call: create_domain, with: {name: Inner, parent: North}, fails_with: "404"}
  - {call: create_domain_settings, with: {section: session, field: timeout, value: 5, domain: Inner}, fails_with: "404"}
  - {call: create_event_url, fails_with: "404"}
  - {call: create_ext_system_override, with: {name: Billing, value: "https://own.invalid", domain: Inner}, fails_with: "404"}
  - {call: move_device_to_domain, with: {domain: Inner}, fails_with: "contains {domain: Inner}"}
  - {call: create_monitoring, with: {parameters: [Device.DeviceInfo.UpTime]}, fails_with: "404"}
  - {call: trigger_monitoring_tasks, fails_with: "404"}
  - {call: delete_monitoring, with: {device: SN-03}, fails_with: "status"}
  - {call: create_group_update, with: {diagnostics: [IPPingDiagnostic], reactivation: true}, fails_with: "404"}
  - {call: set_acs_param, with: {name: overwriteProvisionParameters, value: true}, fails_with: "overwriteProvisionParameters: true"}
  - {call: set_cpe_login_generate, fails_with: "cpeLogin: Digest"}
  - {call: set_ui_setting, with: {name: advancedView, value: true}, fails_with: "advancedView: true"}
  - {call: set_tariff, fails_with: "404"}
  - {call: set_tariff_dynamic, with: {download: 10}, fails_with: "404"}
  - {call: add_deployment_file, fails_with: "404"}
  - {call: add_download_file, fails_with: "404"}
  - {call: add_upload_file, fails_with: "404"}
  - {call: create_nbi_device, fails_with: "404"}
  - {call: create_view, fails_with: "404"}
  - {call: create_automation, fails_with: "404"}
  - {call: create_group_condition, fails_with: "404"}
  - {call: create_user_group, with: {permissions: {Domains: [View]}}, fails_with: "404"}
  - {call: create_device_profile, fails_with: "404"}
  - {call: create_acs_login, fails_with: "404"}
  - {call: create_whitelist, fails_with: "404"}
  - {call: create_usp_security, fails_with: "404"}
  - {call: create_mqtt_security, fails_with: "404"}
  - {call: start_trace, fails_with: "404"}
