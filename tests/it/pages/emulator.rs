//! The form's Emulator Setup.

use super::{choose_file, count};
use crate::support::site::{TestSite, eventually};

const CASE: &str = "\
title: Load
emulator_setup:
  tree_file: 181.xml   # the usual one
  ui_preconditions:
    - VERIFY_DEVICE_ONLINE
  phases:
    # The quiet one.
    - name: Idle
      diag_params: {host: example.com}
    - name: Busy
      parameters:
        Device.DeviceInfo.ProcessStatus.CPUUsage: \"95\"
steps:
  - type: phase
    phase_index: 1
  - type: phase
    phase_index: 2
";

#[tokio::test]
async fn steps_follow_their_phases_and_other_keys_survive() {
    let site = TestSite::with(&[("c.yaml", CASE)]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.sees_value("css=.step:nth-child(2) [data-phases]", "2: Busy").await;
    tab.click("css=[data-list=phases] > :nth-child(2) [data-entry=up]").await;
    tab.sees_value("css=.step:nth-child(2) [data-phases]", "1: Busy").await;
    tab.click("Browse tree").await;
    tab.fill("Search the paths", "radio.1.channel").await;
    tab.click("WiFi.Radio.1.Channel").await;
    tab.fill("css=[name='emulator.parameters.extra.value']", "11").await;
    tab.click("Save").await;
    tab.sees("Last edited by Ana").await;
    let idle = "    # The quiet one.\n    - name: Idle\n      diag_params: {host: example.com}\n";
    let moved = CASE
        .replace(idle, "")
        .replace("steps:", &format!("{idle}  parameters:\n    Device.WiFi.Radio.1.Channel: 11\nsteps:"));
    assert_eq!(
        site.project.read("c.yaml"),
        moved.replace("x: 1", "x: 0").replace("x: 2", "x: 1").replace("x: 0", "x: 2")
    );

    tab.click("css=[data-list=phases] > :nth-child(1) [data-entry=remove]").await;
    tab.click("Save").await;
    eventually(async || count(&tab, ".step.guilty:nth-child(2)").await == 1).await;
}

#[tokio::test]
async fn a_setup_is_added_generated_and_given_a_tree() {
    let site = TestSite::with(&[("c.yaml", "title: Crowd\npreconditions: [9 Wi-Fi clients, CPU usage is 70%]\n")]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.sees_no("Tree file").await;
    tab.click("Add Emulator Setup").await;
    tab.click("Add a precondition").await;
    tab.select("Precondition", "ENSURE_PARAM_PRESENT").await;
    tab.fill("css=.arguments textarea", "Device.Hosts.").await;
    tab.click("More").await;
    tab.click("Regenerate…").await;
    tab.sees("AssociatedDeviceNumberOfEntries = 6").await;
    assert!(!site.project.dir().join("_trees").exists());
    tab.click("Put it in the form").await;
    tab.sees_value("Value of Device.DeviceInfo.ProcessStatus.CPUUsage", "70").await;
    tab.click("Save").await;
    tab.sees("Last edited by Ana").await;
    let setup = site.api("Ana").get("/api/tests/c.yaml").await.json()["emulator_setup"].take();
    assert_eq!(setup["ui_preconditions"][0]["action"], "ENSURE_PARAM_PRESENT");
    assert!(site.project.read(&format!("_trees/{}", setup["tree_file"].as_str().unwrap())).contains("SignalStrength"));

    choose_file(
        &tab,
        "#attachments [type=file]",
        "lab.xml",
        "<Device><DeviceInfo><UpTime>5</UpTime></DeviceInfo></Device>",
    )
    .await;
    tab.click("Use as tree").await;
    tab.sees_value("Tree file", "lab.xml").await;
    tab.click("Add a parameter").await;
    eventually(async || count(&tab, "#tree-paths [value='Device.DeviceInfo.UpTime']").await == 1).await;
    tab.click("Delete tree").await;
    tab.click("Move to trash").await;
    eventually(async || !site.project.dir().join("_trees/lab.xml").exists()).await;
}

#[tokio::test]
async fn with_an_acs_a_case_without_a_setup_can_be_given_one_from_its_text() {
    let config = "environments: {lab: {acs: {cwmp_url: 'http://acs.example.com/'}}}\n";
    let site = TestSite::with(&[("casebook.yaml", config), ("c.yaml", "preconditions: [CPU usage is 70%]\n")]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.click("More").await;
    tab.click("Regenerate…").await;
    tab.click("Put it in the form").await;
    tab.sees_value("Value of Device.DeviceInfo.ProcessStatus.CPUUsage", "70").await;
    tab.click("Save").await;
    eventually(async || site.project.read("c.yaml").contains("CPUUsage")).await;
}
