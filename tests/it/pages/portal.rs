//! The portal library in the form.

use super::{add_step, count, of_step};
use crate::support::site::TestSite;

#[tokio::test]
async fn the_library_is_offered_only_where_there_is_a_portal() {
    let site = TestSite::with(&[("c.yaml", "steps: []\n")]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    assert_eq!(count(&tab, "[data-add-step=click_button]").await, 1);
    assert_eq!(count(&tab, "[data-add-step=export_verify], option[value=create_domain]").await, 0);

    site.project.write("casebook.yaml", "environments: {lab: {settings: {api_login: /api/login}}}");
    tab.open(&site.url("/cases/c.yaml")).await;
    assert_eq!(count(&tab, "[aria-label='File Download'] [data-add-step]").await, 4);
    add_step(&tab, "ui_state_verify", &["Enabled"]).await;
    tab.fill(of_step(1, "expect_state"), "checked").await;
    add_step(&tab, "ext_system_scope_verify", &[]).await;
    tab.press("Control+s").await;
    tab.sees("Saved.").await;
    let saved = site.api("Ana").get("/api/tests/c.yaml").await.json();
    let first = serde_json::json!({"type": "nav", "nav_action": "ui_state_verify", "nav_target": "Enabled", "expect_state": "checked"});
    assert_eq!(saved["steps"], serde_json::json!([first, {"type": "ext_system_scope_verify"}]));
}
