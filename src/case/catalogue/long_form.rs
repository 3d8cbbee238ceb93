//! The names that only the long form has, and the actions of `ui_preconditions`. Each is run by the procedure of that name.

use std::sync::LazyLock;

use super::{Op, Verb};

/// Names that menus and the manual list together.
#[derive(Debug, PartialEq, Eq)]
pub struct Group {
    pub title: &'static str,
    names: &'static str,
}

impl Group {
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split_whitespace()
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }
}

/// The actions that suit any web application.
pub static GENERAL_ACTIONS: &[Group] = &[
    Group {
        title: "Navigation",
        names: "login login_as sidebar tab sub_tab click_device click_button modify_and_save settings_form_edit \
            hover_button widget scroll_to_section press_escape check_row list_not_empty domain_context_verify",
    },
    Group {
        title: "Dropdowns / dialog",
        names: "expand_dropdown select_option hover_in_dialog open_condition_dialog create_condition save_condition",
    },
];

/// The actions that are made for the portal of an ACS.
pub static PORTAL_ACTIONS: &[Group] = &[
    Group {
        title: "File Download",
        names: "download_dropdown_verify download_form_verify download_fill_verify download_create_verify",
    },
    Group { title: "File Upload", names: "upload_file upload_open_form upload_delete upload_get_file" },
    Group {
        title: "Diagnostics / Advanced View / misc",
        names: "diagnostic_dropdown_verify diagnostic_field_verify readonly_param_verify advanced_view_set_param \
            advanced_tree_select advanced_view_root_verify device_activity_method_verify custom_rpc_method_verify \
            device_settings_edit_verify port_mapping_interface_verify export_verify focus_field focus_verify \
            tab_focus_verify delete_refused_verify word_wrap_verify search_no_match_verify search_scroll_verify \
            settings_save_verify domain_filter_verify seeded_row_present seeded_row_absent field_value_verify \
            ui_state_verify grid_filter_verify form_bottom_gap_verify parameter_order_verify \
            device_activity_password_verify apply_list_filter list_filter_verify file_url_verify \
            default_profile_tabs_verify landing_page_verify url_validation_verify import_result_verify \
            software_install_verify password_policy_verify network_map_show",
    },
    Group {
        title: "Domains / filters",
        names: "select_domain select_domain_link picker_confirm add_subdomain delete_domain domain_name_validation \
            domain_dialog_close domain_picker_scope_verify list_row_domain_verify set_filter new_filter \
            view_filter_section select_filter_row logic_radio search_criteria view_bar action_bar open_list_row \
            import_file import_serials source_type select_radio select_toggle select_row_checkbox \
            button_disabled_verify device_model_select profile_model_select file_management_add \
            file_management_open send_to pick_devices record_name group_update_form_complete account_info_edit \
            usp_security_create form_tweak noop",
    },
];

/// These are a step's `type`, where the others are its `nav_action`.
pub static MEASUREMENTS: Group = Group {
    title: "Verify over REST",
    names: "duplicate_user_verify unused_models_scope_verify ext_system_scope_verify ext_system_readonly_verify \
        domain_setting_scope_verify user_group_permission_verify device_domain_move_verify event_urls_verify \
        group_update_import_verify file_on_server_verify device_file_transfer_verify",
};

/// A case may write these in capitals.
pub static PRECONDITIONS: &[Group] = &[
    Group {
        title: "Monitoring",
        names: "create_monitoring delete_monitoring trigger_monitoring_tasks create_group_update",
    },
    Group {
        title: "Diagnostics",
        names: "run_diagnostics run_interference_diagnostics run_neighboring_wifi_diagnostics run_upload_diagnostic \
            verify_device_online",
    },
    Group {
        title: "ACS / parameters",
        names: "acs_task set_acs_param set_cpe_login_generate set_tariff set_tariff_dynamic set_ui_setting",
    },
    Group { title: "Files / devices", names: "add_deployment_file add_download_file create_nbi_device" },
    Group {
        title: "Domains and domain users",
        names: "create_domain create_domain_user move_device_to_domain create_domain_settings create_event_url \
            create_ext_system_override",
    },
    Group {
        title: "Seeded records",
        names: "create_view create_automation create_group_condition create_user_group create_device_profile \
            create_acs_login create_whitelist create_usp_security create_mqtt_security add_upload_file",
    },
    Group { title: "Guards and utilities", names: "start_trace ensure_param_present ensure_param_absent noop" },
];

pub fn step_groups() -> impl Iterator<Item = &'static Group> {
    GENERAL_ACTIONS.iter().chain(PORTAL_ACTIONS).chain([&MEASUREMENTS])
}

pub(super) static VERBS: LazyLock<Vec<Verb>> = LazyLock::new(|| {
    let verb = |name| Verb::action(name, name, Op::LongForm, "Runs the procedure of this name.");
    step_groups().flat_map(Group::names).map(verb).collect()
});
