//! Keys that few files have. The form offers them by name, but they are rows like any other key.

use super::{CaseForm, Extra};

pub struct Setting {
    pub key: &'static str,
    pub label: &'static str,
    pub hint: &'static str,
}

const fn setting(key: &'static str, label: &'static str, hint: &'static str) -> Setting {
    Setting { key, label, hint }
}

pub static CASE_SETTINGS: &[Setting] = &[
    setting("variables", "Variables", "account: A-1"),
    setting("examples", "Examples", "One run for each row, such as - {user: ana, plan: pro}"),
    setting("lock", "Lock", "Cases that name the same lock never overlap"),
    setting("platforms", "Platforms", "Skipped where the environment lacks one, such as android"),
    setting("tenant_suffix", "Tenant", "One of the environment's tenants"),
    setting("debug_log", "Debug log", "{feature: Billing, tr: 1, extract: [account_id]}"),
];

pub static PROCEDURE_SETTINGS: &[Setting] = &[
    setting(
        "parameters",
        "Parameters",
        "user, plan; or a list such as - {name: plan, default: free, help: The tariff}",
    ),
    setting("returns", "Returns", "Variables that the caller gets, such as order_id"),
    setting("phrases", "Phrases", "Sentences that mean it, one a line, such as Log in as {user}"),
    setting("verifies", "Verifies itself", "true if its steps check that it worked"),
    setting("keep_login", "Keep its login", "true, or for how long, such as 20m"),
    setting("enabled", "Enabled", "false stops the cases that call it"),
    setting("approved", "Approved", "false until it has been reviewed"),
];

impl CaseForm {
    /// The row of each of these settings, blank if the file does not have it.
    pub fn settings(&self, settings: &'static [Setting]) -> Vec<(&'static Setting, Extra)> {
        let row = |setting: &'static Setting| {
            let blank = || Extra { key: setting.key.into(), ..Extra::default() };
            (setting, self.extras.iter().find(|row| row.key == setting.key).cloned().unwrap_or_else(blank))
        };
        settings.iter().map(row).collect()
    }

    /// The rows that are not among these settings.
    pub fn other_keys(&self, settings: &'static [Setting]) -> impl Iterator<Item = &Extra> {
        self.extras.iter().filter(|row| settings.iter().all(|setting| setting.key != row.key))
    }
}
