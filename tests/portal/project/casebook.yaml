# The base URL is the one that `node tests/portal/server.mjs` prints, followed by /right.
environments:
  stand_in:
    credentials: {username: admin, password: Stand-in-1}
    variables: {device_serial: SN-01}
    tenants:
      tokens: {settings: {api_login: /token, api_token: $.token}}
    settings:
      api_url: ${base_url}/api
      api_login: /login
      api_items: $.items
      super_domain: Super domain
      task_wait: 2s
      labels: {Interface: WAN connection}
      fields: {state: progress}

      api_acs_logins: /acs-logins
      api_acs_settings: /settings/acs
      api_automations: /automations
      api_available_event_urls: /available-event-urls
      api_deployment_files: /deployment-files
      api_devices: /devices
      api_domain_settings: /domain-settings
      api_domains: /domains
      api_download_files: /download-files
      api_event_urls: /event-urls
      api_ext_systems: /external-systems
      api_group_conditions: /conditions
      api_group_updates: /group-updates
      api_monitoring: /monitoring
      api_monitoring_runs: /monitoring-runs
      api_mqtt_security: /mqtt-security
      api_nbi_devices: /nbi-devices
      api_profiles: /profiles
      api_settings: /sections
      api_tariffs: /tariffs
      api_traces: /traces
      api_transfers: /transfers
      api_ui_settings: /settings/ui
      api_unused_models: /unused-models
      api_upload_files: /upload-files
      api_user_groups: /user-groups
      api_users: /users
      api_usp_security: /usp-security
      api_views: /views
      api_whitelist: /whitelist
      file_server: ${base_url}/storage
      csv_request: GET /*/report/*.csv
      excel_request: GET /*/report/*.xlsx

      action_bar: css=#actions
      activity_time_column: Created
      add_subdomain_button: Add subdomain
      advanced_parameters: css=#advanced-parameters
      confirm_button: OK
      delete_from_ftp_box: Also from FTP
      devices_filter: Filter devices
      domain_picker: Change domain
      edit_button: Edit
      file_field: Local file
      filter_field: Attribute
      filter_operator: Operator
      filter_section: Filters
      form_bar: css=.bar
      get_file_button: Get file
      import_field: Serial list
      import_result: css=output
      invalid_domain_text: Use letters and digits
      invalid_url_text: This is not a URL
      logs_filter: Filter logs
      network_map_button: Network map
      new_filter_button: New filter
      no_match_text: Nothing was found
      pick_devices_button: Choose devices
      profile_model_field: Profile model
      rpc_methods: Method
      search_by: Search by
      search_field: Search for
      tab_parameters: css=#tab-parameters
      task_field: Task
      upload_url_mode: Manual
      views_bar: css=#views
      weak_password_text: This password is too weak
