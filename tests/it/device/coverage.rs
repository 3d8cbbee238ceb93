//! What is found wrong with a device's case before it runs.

use crate::support::TempProject;

#[test]
fn what_the_tree_lacks_is_reported_before_a_run() {
    let project = TempProject::with(&[("casebook.yaml", "kpi_types: {voice: [Services.VoiceService.*.Enable]}")]);
    project.write("_trees/broken.xml", "<Device>\n<A></Device>");
    for (block, told) in [
        (
            "parameters:\n    Device.WiFi.Radio.1.Chanel: 1",
            "case.yaml:3: the tree has no `Device.WiFi.Radio.1.Chanel`\n  fix: write `Channel`",
        ),
        ("parameters: {Device.WiFi.Radio.9.Channel: 1}", "the next row is 5"),
        ("phases: [{parameters: {Device.WiFi.Radio.1.Channel: six}}]", "not of its type, unsignedInt"),
        ("phases: [{}, {parameters: {Device.Nothing: 1}}]", "no `Device.Nothing`"),
        ("delete_objects: [Device.Cellular.]", "no `Device.Cellular.`"),
        ("instance_limits: {Device.WiFi.: 1}", "no table `Device.WiFi.`"),
        ("tree_file: 181.xml\n  kpi_type: cellular", "needs `Device.Cellular.Interface.*.RSSI`"),
        ("kpi_type: voice", "needs `Device.Services.VoiceService.*.Enable`"),
        ("tree_file: missing.xml", "there is no tree `missing.xml`"),
        ("tree_file: ../casebook.yaml", "there is no tree"),
        ("tree_file: broken.xml", "_trees/broken.xml:2"),
        ("paramters: {A: 1}", "write `parameters`"),
        ("wifi_client_limit: -1", "whole number"),
        ("ui_preconditions: [{action: RUN_DIAGNOSTIC}]", "write `run_diagnostics`"),
        (
            "tree_file: 181.xml\n  ui_preconditions: [{action: RUN_DIAGNOSTICS, params: {type: Pong}}]",
            "`Pong` is not one of",
        ),
        ("phases: []\nbefore: [{emulator_action: explode}]\nsteps: [{phase: 1}]", "there is no phase 1"),
        ("tree_file: 181.xml\nsteps: [{emulator_action: explode}]", "`explode` is not one of"),
    ] {
        let steps = if block.contains("steps") { "" } else { "steps: [{wait: 1ms}]" };
        project.write("case.yaml", format!("emulator_setup:\n  {block}\n{steps}"));
        for command in ["check", "run"] {
            let finished = project.casebook(&[command]);
            assert!(
                finished.code == 2 && (finished.stdout.clone() + &finished.stderr).contains(told),
                "{block}: {finished:?}"
            );
        }
    }
    project.write("case.yaml", "emulator_setup: {tree_file: 181.xml}\nsteps: [{wait: 1ms}]");
    let finished = project.casebook(&["run"]);
    assert!(finished.code == 3 && finished.stdout.contains("acs.cwmp_url"), "{finished:?}");
}
