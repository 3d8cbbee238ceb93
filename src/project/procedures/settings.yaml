# What `${settings.NAME}` may name. A text is the help of a setting that has no default.

api_url: {default: "", help: "What the paths of the REST API are under, if not the case's base URL"}
api_login: The path that takes a username and a password as JSON, and answers with a cookie or a token
api_token: {default: "", help: "The JSONPath of the bearer token in that answer, if there is one"}
api_username: {default: "", help: "An account of the super domain, if the case's credentials are not one"}
api_password: {default: "", help: That account's password}
api_items: {default: $, help: The JSONPath of the list in a collection's answer}
api_update_method: {default: PATCH, help: The method that changes some fields of a record}
api_interference_seed: {default: "", help: "The path that fills a device's interference dashboard after a scan, if the portal needs that"}
super_domain: {default: "", help: What the API calls the top domain}
domain_parameter: {default: "", help: "The parameter in which a device names its domain, if the API does not move devices"}
login_link: {default: "", help: "What to click for the form with a password, if the login page first offers single sign-on"}
login_popups: {default: "", help: "The buttons that close what may pop up after a login, with commas between them"}
login_takes_domain: {default: false, help: Whether the login form has a Domain field}
task_done: {default: Completed, help: The state of a task that has succeeded}
task_wait: {default: 60s, help: How long a task of the portal may take}

api_acs_logins: The collection of the logins that devices give the ACS
api_acs_settings: The record of the ACS's settings
api_automations: The collection of automations
api_available_event_urls: The list of the event URLs that the caller's domain may take from others
api_deployment_files: The collection of firmware and configuration files
api_devices: The collection of devices, in which a serial is an id
api_domain_settings: The collection of the settings that hold for one domain
api_domains: The collection of domains
api_download_files: The collection of the files that devices can fetch
api_event_urls: The collection of event URLs
api_ext_systems: The collection of external systems
api_group_conditions: The collection of group conditions
api_group_updates: The collection of group updates
api_monitoring: The collection of monitoring rules
api_monitoring_runs: The collection of the tasks that run a device's monitoring
api_mqtt_security: The collection of MQTT security records
api_nbi_devices: The collection of devices in the northbound interface
api_profiles: The collection of device profiles
api_settings: The path under which each section of Settings is a record, as its caller sees it
api_tariffs: The collection of the tariffs that devices have
api_traces: The collection of device traces
api_transfers: The collection of the tasks that upload or download a file
api_ui_settings: The record of the portal's own settings
api_unused_models: The list of the models that no device of the caller's has
api_upload_files: The collection of the files that devices have uploaded
api_user_groups: The collection of user groups
api_users: The collection of users
api_usp_security: The collection of USP Security rows
api_views: The collection of saved views
api_whitelist: The collection of whitelist entries
file_server: The HTTP or FTP address under which each domain has its folder of files
csv_request: The request that exports CSV, such as GET /reports/*.csv
excel_request: The request that exports an Excel file

dialog: {default: "css=dialog[open], [role=dialog], [role=alertdialog]", help: An open dialog}
header: {default: "css=header, [role=banner]", help: The page's header}
last_row: {default: "css=tbody > tr:last-child, [role=row]:last-child", help: The last row of a task form's parameters}
list: {default: "css=table, [role=table], [role=grid], [role=treegrid]", help: The list on screen}
page_heading: {default: "css=h1, [role=heading][aria-level='1']", help: What names the page}
tabs: {default: "css=[role=tablist]", help: The row of a profile's tabs}
time_zone: {default: "", help: "The offset of the times in Device activity, such as +02:00, if they have none and are not UTC"}
tree: {default: "css=[role=tree]", help: The Advanced View's tree}

action_bar: The bar of a list's buttons
activity_time_column: The column of Device activity that has each row's date and time, in ISO form
add_subdomain_button: The button in a domain's row that adds a domain under it
advanced_parameters: The area that scrolls in a task form's advanced mode
confirm_button: The button that confirms a dialog
delete_from_ftp_box: The box that has a file deleted from the FTP server too
devices_filter: The live filter of the list of devices
domain_picker: The link that opens the domain picker
edit_button: The button that makes a device's values editable
file_field: The file field of the form in File Management
filter_field: The dropdown of a filter's row that says what to filter by
filter_operator: The dropdown of a filter's row that says how to compare
filter_section: What opens the filter section of a view
form_bar: The Save and Cancel bar of a task form
get_file_button: The button in an upload's row that fetches the file
import_field: The file field of an import
import_result: Where an import reports its outcome
invalid_domain_text: What the form says of a name that no domain may have
invalid_url_text: What the form says of a URL that it refuses
logs_filter: The live filter of the logs
network_map_button: The button that opens the network map
new_filter_button: The button that adds a row to a filter
no_match_text: What a search says when nothing matches
pick_devices_button: The button that opens a group update's picker of devices
profile_model_field: The dropdown of a profile's model
rpc_methods: The dropdown of Custom RPC's methods
search_by: The dropdown of the search's criteria
search_field: The search field
tab_parameters: The area that scrolls in a task form's tab mode
task_field: The dropdown of a group update's task
upload_url_mode: The radio button that lets an upload have a URL of its own
views_bar: The bar of saved views
weak_password_text: What the form says of a password that breaks the policy
