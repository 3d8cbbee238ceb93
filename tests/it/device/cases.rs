//! Cases that have a device.

use casebook::report::json::Results;
use casebook::run::Outcome::{self, Blocked, Failed, Inconclusive, Passed, Skipped};
use casebook::run::{CaseResult, Phase};
use serde_json::json;

use crate::support::TempProject;
use crate::support::acs::Acs;
use crate::support::mcp::McpServer;
use crate::support::site::TestSite;

/// A case as the entries of a YAML flow map, the verdict that it gets, and words that its explanation holds.
type Story<'a> = (&'a str, Outcome, &'a str);

fn project_at(acs: &Acs, settings: &str) -> TempProject {
    let Acs { cwmp, nbi, .. } = acs;
    let settings = settings.replace("NBI", nbi).replace("CWMP", cwmp);
    TempProject::with(&[("casebook.yaml", &format!("environments: {{lab: {{base_url: '{nbi}', {settings}}}}}"))])
}

fn run(project: &TempProject, jobs: &str) -> Vec<CaseResult> {
    let finished = project.casebook(&["run", "--jobs", jobs, "--json=_results.json"]);
    assert!(finished.code != 2, "{finished:?}");
    serde_json::from_str::<Results>(&project.read("_results.json")).unwrap().cases
}

#[track_caller]
fn tell(project: &TempProject, stories: &[Story<'_>]) -> Vec<CaseResult> {
    for (at, (case, ..)) in stories.iter().enumerate() {
        project.write(&format!("{at}.yaml"), format!("{{{}}}", case.replace('\n', " ")));
    }
    let cases = run(project, "1");
    assert_eq!(cases.len(), stories.len());
    let untrue = cases.iter().zip(stories).filter_map(|(case, (written, verdict, words))| {
        let told = casebook::report::explanation(case).join("\n");
        (case.verdict != *verdict || !told.contains(words)).then(|| format!("{written}\nis {}:\n{told}", case.verdict))
    });
    let untrue: Vec<String> = untrue.collect();
    assert!(untrue.is_empty(), "{}", untrue.join("\n\n"));
    cases
}

#[tokio::test]
async fn the_example_cases_pass_side_by_side_and_show_their_stages() {
    let (acs, project) = (Acs::start(), TempProject::with(&[]));
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/device-lab")).unwrap().map(Result::unwrap)
    {
        let addresses = [(7547, &acs.cwmp), (7557, &acs.nbi), (3000, &acs.ui)];
        let moved = |text: String, (port, url): &(u16, &String)| text.replace(&format!("http://127.0.0.1:{port}"), url);
        let text = addresses.iter().fold(std::fs::read_to_string(file.path()).unwrap(), moved);
        project.write(file.file_name().to_str().unwrap(), text);
    }
    let cases = run(&project, "3");
    for case in &cases {
        assert_eq!(case.verdict, Passed, "{}: {}", case.id, casebook::report::explanation(case).join("\n"));
    }
    let stages = |id: &str| {
        let steps = &cases.iter().find(|case| case.id == id).unwrap().steps;
        steps
            .iter()
            .filter(|it| it.phase == Phase::Emulator)
            .map(|it| (it.verb.as_str(), it.outcome))
            .collect::<Vec<_>>()
    };
    let verbs = "tree_file delete_objects instance_limits wifi_client_limit parameters ui_preconditions inform phases";
    let outcomes = [Passed, Skipped, Skipped, Skipped, Skipped, Passed, Passed, Skipped];
    assert_eq!(stages("latency"), verbs.split(' ').zip(outcomes).collect::<Vec<_>>());
    assert!(stages("signal").iter().all(|(_, outcome)| *outcome == Passed));
    assert_eq!(acs.list("devices").await.len(), 3, "each has a serial of the pool");
}

#[tokio::test]
async fn a_task_passes_only_if_the_device_did_it() {
    let acs = Acs::start();
    let drops = |name: &str| format!("steps: [{{http: PUT /config, json: {{drops: {name}}}}}");
    tell(
        &project_at(&acs, "acs: {cwmp_url: 'CWMP/', nbi_url: 'NBI'}"),
        &[
            ("steps: [{acs_task: spv, params: {Device.DeviceInfo.UpTime: 1}}]", Failed, "UpTime 9008"),
            ("steps: [{acs_task: gpv_direct, params: {Device.WiFi.SSID.1.SSID: Away}}]", Failed, "“Home”"),
            ("steps: [{acs_task: gpv_direct, params: [Device.Nothing]}]", Failed, "Device.Nothing"),
            ("steps: [{acs_task: delete_object, params: Device.NAT.PortMapping.4.}]", Failed, "to delete"),
            ("steps: [{emulator_action: go_offline}, {acs_task: reboot, wait_seconds: 1}]", Failed, "still queued"),
            ("steps: [{acs_task: reboot, push: false}]", Passed, ""),
            (
                "steps: [{acs_task: spv, params: {WiFi.SSID.1.SSID: Later}, push: false},
                  {param_gpv: WiFi.SSID.1.SSID, value: Home, from: device}, {emulator_action: invoke_event},
                  {param_gpv: WiFi.SSID.1.SSID, value: Later, from: device}]",
                Passed,
                "",
            ),
            (
                "steps: [{acs_task: spv, params: {WiFi.SSID.1.SSID: Kept}, reprovision: true}, {acs_task: factory_reset},
                  {param_gpv: WiFi.SSID.1.SSID, value: Kept}]",
                Passed,
                "",
            ),
            ("steps: [{param_gpv: DeviceInfo.UpTime, value: {less_than: 5}, from: device, timeout: 1ms}]", Failed, "86400"),
            (
                "emulator_setup: {ui_preconditions: [{action: ENSURE_PARAM_PRESENT, params: {path: Device.Cellular.}}]},
                 steps: [{acs_task: reboot}]",
                Blocked,
                "Device.Cellular.",
            ),
            (
                "emulator_setup: {ui_preconditions: [{action: ENSURE_PARAM_ABSENT, params: {path: Device.Optical.}}]},
                 steps: [{acs_task: reboot}]",
                Blocked,
                "Device.Optical.",
            ),
            ("steps: [{emulator_action: go_offline}, {call: verify_device_online, timeout: 1s}]", Failed, "did not reach"),
            (&(drops("reboot") + ", {acs_task: reboot}]"), Failed, "no Reboot"),
            (&(drops("setParameterValues") + ", {acs_task: spv, params: {WiFi.SSID.1.SSID: B}}]"), Failed, "“Home”"),
            (
                "steps: [{acs_task: spv, params: {WiFi.SSID.1.SSID: Home}, verify_tasks_created: true}]",
                Failed,
                "no SetParameterValues",
            ),
            ("steps: [{emulator_action: go_online}, {call: run_upload_diagnostic, timeout: 1s}]", Failed, "ACS"),
        ],
    );
    for left in ["tasks", "faults", "presets"] {
        assert_eq!(acs.list(left).await, [json!(null); 0], "{left}");
    }
}

#[tokio::test]
async fn a_reading_passes_only_for_what_it_compared() {
    let acs = Acs::start();
    let (ssid, key) = ("WiFi.SSID.1.SSID", "WiFi.AccessPoint.1.Security.KeyPassphrase");
    let evidence = |value: &str| {
        format!(
            "steps: [{{type: ai_step, evidence_spec: [{{kind: param_gpv, path: {ssid}, value: {value}, timeout: 1ms}}],
            action: Wait for 1 ms}}]"
        )
    };
    let set = format!("{{acs_task: spv, params: {{{ssid}: Home Office}}}}");
    let asked = |value: &str| {
        format!("{{type: spa_task_verify, task_name: Set parameter values, task_value: {value}, timeout: 200ms}}")
    };
    let prose = "expected: The name is what the operator chose";
    let set_key = format!("{{acs_task: spv, params: [{{name: {key}, value: Quiet-Otter-7}}]}}");
    let cases = tell(
        &project_at(&acs, "acs: {cwmp_url: 'CWMP/', nbi_url: 'NBI'}"),
        &[
            (&evidence("Home"), Passed, ""),
            (&evidence("Away"), Failed, "“Home”"),
            (&format!("steps: [{{param_gpv: {ssid}, equals: Away}}]"), Inconclusive, "takes no `equals`"),
            (&format!("steps: [{{param_gpv: {ssid}, {prose}}}]"), Inconclusive, "Nothing could judge"),
            (&format!("steps: [{{param_gpv: {ssid}, value: Home, {prose}}}]"), Passed, ""),
            (
                &format!("steps: [{{acs_task: gpv_direct, params: [{ssid}], {prose}}}]"),
                Inconclusive,
                "Nothing could judge",
            ),
            (&format!("steps: [{{acs_task: reboot, push: false, {prose}}}]"), Inconclusive, "Nothing could judge"),
            (&format!("steps: [{{acs_task: gpv_direct, params: {{{ssid}: ''}}}}]"), Failed, "“Home”"),
            (&format!("steps: [{{acs_task: gpv_direct, params: {{{ssid}: null}}}}]"), Passed, ""),
            (&format!("steps: [{set}, {}]", asked("Home Office")), Passed, ""),
            (&format!("steps: [{set}, {}]", asked("Home")), Failed, "no such task"),
            (&format!("steps: [{set}, {0}, {0}]", asked("Home Office")), Failed, "no such task"),
            (&format!("steps: [{set_key}, {{param_gpv: {key}, value: {{length: 13}}}}]"), Passed, ""),
            (
                &format!("steps: [{{param_gpv: {key}, value: {{not_equals: old}}, from: acs}}]"),
                Inconclusive,
                "does not tell",
            ),
            (&format!("steps: [{{param_gpv: {key}, value: Loud-Otter-8, timeout: 1ms}}]"), Failed, ""),
        ],
    );
    assert!(!format!("{cases:?}").contains("-Otter-"));
}

#[tokio::test]
async fn requests_and_credentials_are_judged_at_the_device() {
    let acs = Acs::start();
    let project = project_at(&acs, "acs: {cwmp_url: 'CWMP/digest', username: cpe, password: sesame}");
    project.write(
        "_procedures/set_acs_param.yaml",
        "{parameters: [name, value], steps: [{http: PUT /config, json: {'${name}': '${value}'}}]}",
    );
    let watch = "steps: [{http: 'POST /devices/${device_serial}/tasks',
        json: {name: setParameterAttributes, parameterNames: [Device.WiFi.SSID.1.], notification: 1}},";
    let cases = tell(
        &project,
        &[
            (&format!("{watch} {{type: spa_task_verify, task_value: Notification, parameter: WiFi.SSID.1.SSID}}]"), Passed, ""),
            (&format!("{watch} {{type: spa_task_verify, task_value: Active, timeout: 1s}}]"), Failed, "1 Passive"),
            ("steps: [{type: spa_task_verify, task_name: Set parameter values, timeout: 1s}]", Failed, "no such task"),
            (
                "steps: [{http: PUT /config, json: {generateCredentials: true}},
                  {type: cred_length_verify, set_min: 10, set_max: 12}, {http: PUT /config, json: {generateCredentials: false}}]",
                Passed,
                "",
            ),
            ("steps: [{type: cred_length_verify, mode: accepted, login: cpe, password: sesame}]", Passed, ""),
            ("steps: [{type: cred_length_verify, mode: accepted, login: cpe, password: other}]", Failed, "refused"),
            ("steps: [{type: cred_length_verify, mode: refused, login: cpe, password: sesame}]", Failed, "let the device in"),
            ("steps: [{type: cred_length_verify, mode: individual, login: acs, poll_seconds: 1}]", Failed, "no credentials"),
            ("steps: [{type: cred_length_verify, min_len: 1, poll_seconds: 1}]", Failed, "no credentials"),
            (
                "steps: [{http: 'POST /devices/${device_serial}/tasks', json: {name: setParameterValues,
                    parameterValues: [[Device.ManagementServer.Password, sesame]]}},
                  {type: cred_length_verify, mode: individual, password: sesame}]",
                Passed,
                "",
            ),
            (
                "steps: [{http: PUT /config, json: {generateCredentials: true}}, {type: cred_length_verify, min_len: 11}]",
                Failed,
                "10 characters",
            ),
            ("steps: [{acs_task: reboot}]", Blocked, "acs.nbi_url"),
        ],
    );
    assert!(!format!("{cases:?}").contains("sesame"));
}

#[tokio::test]
async fn a_precondition_works_with_the_device_that_it_names_or_not_at_all() {
    let acs = Acs::start();
    let project = project_at(&acs, "acs: {cwmp_url: 'CWMP/'}, settings: {api_interference_seed: /files/scan}");
    project.write("_procedures/seed.yaml", "{parameters: {device: own}, steps: [{http: 'PUT /files/${device}'}]}");
    project.write(
        "_procedures/portal_request.yaml",
        "{parameters: [method, path, body], steps: [{http: 'PUT ${path}-${body.device}'}]}",
    );
    let case = |action: &str, params: &str| {
        format!(
            "emulator_setup: {{ui_preconditions: [{{action: {action}, params: {{{params}}}}}]}}, steps: [wait: 1ms]"
        )
    };
    tell(
        &project,
        &[
            (&case("SEED", "device_serial: other-7"), Passed, ""),
            (&case("SEED", "device_serial: test-runner-001"), Passed, ""),
            (&case("RUN_INTERFERENCE_DIAGNOSTICS", ""), Passed, ""),
            (&case("RUN_DIAGNOSTICS", "device_serial: other-7"), Blocked, "which is not other-7"),
            ("steps: [{emulator_action: reboot, params: {device_serial: other-7}}]", Blocked, "which is not other-7"),
            (&case("RUN_DIAGNOSTICS", "DiagnosticsState: Error_Other"), Passed, ""),
            (
                "emulator_setup: {parameters: {IP.Diagnostics.IPPing.DiagnosticsState: Error_Other}},
                 steps: [call: run_diagnostics, {param_gpv: IP.Diagnostics.IPPing.DiagnosticsState, value: Error_Other}]",
                Passed,
                "",
            ),
            (
                "steps: [{call: run_diagnostics, with: {diagnostic: NeighboringWiFi}},
                  {emulator_action: set_parameters_batch, params: {WiFi.NeighboringWiFiDiagnostic.Result.3.Channel: 6}},
                  {call: run_diagnostics, with: {diagnostic: NeighboringWiFi, results: {ResultNumberOfEntries: 0}}}]",
                Failed,
                "ended as Error_Internal, not as Complete",
            ),
        ],
    );
    let log = acs.list("log").await;
    let calls: Vec<_> = log.iter().filter_map(|entry| entry["file"].as_str()).collect();
    assert_eq!(calls, ["other-7", "own", "scan-test-runner-001"]);
}

#[tokio::test]
async fn another_acs_is_driven_by_procedures() {
    let acs = Acs::start();
    let project = project_at(&acs, "acs: {cwmp_url: 'CWMP/'}");
    let post =
        "{parameters: [serial, parameters], steps: [{http: 'POST /devices/${serial}/tasks?connection_request', json:";
    let set =
        "{name: setParameterValues, parameterValues: [['${item.name}', '${item.value}']]}, for_each: '${parameters}'";
    project.write("_procedures/acs_spv.yaml", format!("{post} {set}}}]}}"));
    project.write("_procedures/acs_reboot.yaml", "steps: [{http: GET /tasks}]");
    project.write("_procedures/acs_factory_reset.yaml", "steps: [{acs_task: factory_reset}]");
    project.write(
        "_procedures/acs_gpv_direct.yaml",
        "{parameters: [path], returns: [value], steps: [{set: value, value: 'at ${path}'}]}",
    );
    tell(
        &project,
        &[
            ("steps: [{acs_task: spv, params: {WiFi.SSID.1.SSID: A, WiFi.Radio.1.Channel: 1}}]", Passed, ""),
            ("steps: [{acs_task: spv, params: {WiFi.Radio.1.Channel: x}}]", Failed, "fault 9007"),
            ("steps: [{acs_task: reboot, wait_seconds: 1}]", Failed, "no Reboot"),
            ("steps: [{acs_task: factory_reset}]", Blocked, "back to itself"),
            ("steps: [{param_gpv: Time.Enable, value: at Device.Time.Enable}]", Passed, ""),
            ("device_serial: real-1, steps: [{acs_task: reboot}]", Inconclusive, "Nothing confirms"),
        ],
    );
}

#[tokio::test]
async fn cases_never_share_a_serial_and_monitoring_stops_the_periodic_inform() {
    let acs = Acs::start();
    let project = project_at(&acs, "acs: {cwmp_url: 'CWMP/', serials: [a, b]}");
    project.write("_procedures/create_monitoring.yaml", "steps: [{http: GET /tasks}]");
    for (number, serial) in ["", "test-runner-001", "", "a", "a", "own", "own"].into_iter().enumerate() {
        let steps = "[{wait: 50ms}, {emulator_action: invoke_event, params: {event: HEARTBEAT}}]";
        project
            .write(&format!("{number}.yaml"), format!("emulator_setup: {{device_serial: '{serial}'}}\nsteps: {steps}"));
    }
    project.write(
        "monitored.yaml",
        "emulator_setup: {device_serial: m, ui_preconditions: [CREATE_MONITORING], parameters:
          {Device.ManagementServer.PeriodicInformEnable: true, Device.ManagementServer.PeriodicInformInterval: 1}}\n\
         steps: [{wait: 1200ms}, {param_gpv: Time.Enable}]",
    );
    assert!(run(&project, "8").iter().all(|case| case.verdict == Passed));
    let log = acs.list("log").await;
    let events_of = |serial: &str| {
        let own = log.iter().filter(|entry| entry["serial"] == serial);
        own.map(|entry| entry["events"][0].as_str().unwrap()).collect::<Vec<_>>()
    };
    let whole = ["a", "b", "own"].map(events_of).concat();
    assert_eq!(whole, ["0 BOOTSTRAP", "2 PERIODIC", "14 HEARTBEAT"].repeat(7));
    assert_eq!(events_of("m"), ["0 BOOTSTRAP", "4 VALUE CHANGE"]);
}

#[tokio::test]
async fn preconditions_and_preflights_are_undone_in_reverse() {
    let acs = Acs::start();
    let project = project_at(&acs, "acs: {cwmp_url: 'CWMP/'}");
    let steps = "steps: [{http: 'PUT /files/set-${name}'}], undo: [{http: 'PUT /files/undo-${name}'}]";
    project.write("_procedures/seed.yaml", format!("{{parameters: [name], {steps}}}"));
    let case = "emulator_setup: {ui_preconditions: [{action: SEED, params: {name: a, portal: support}}],
        phases: [{preflight: [{action: SEED, params: {name: b}}], note: kept}]},
        steps: [{phase: 1}, {param_gpv: Device.Nothing, timeout: 1ms}]";
    tell(&project, &[(case, Failed, "Device.Nothing")]);
    let log = acs.list("log").await;
    let calls: Vec<_> = log.iter().filter_map(|entry| entry["file"].as_str()).collect();
    assert_eq!(calls, ["set-a", "set-b", "undo-b", "undo-a"]);
}

#[tokio::test]
async fn an_outside_emulator_gets_the_stages_as_tool_calls() {
    let server = McpServer::answering(&json!({
        "factory_reset": ["ok"], "upload_tree": ["ok"], "limit_instances": ["ok"], "invoke_event": ["ok"],
        "set_parameters_batch": ["ok"], "get_parameters": [{"Device.Time.Enable": false}], "operate": [{"success": false}],
    }));
    let settings = format!(
        "variables: {{usp_broker: stomp-1, other: x}}, emulators: {{usp: {{url: '{}', key: k-1234}}}}",
        server.url
    );
    tell(
        &TempProject::with(&[("casebook.yaml", &format!("environments: {{lab: {{{settings}}}}}"))]),
        &[
            (
                "emulator_setup: {protocol: USP, tree_file: 181.xml, wifi_client_limit: 1, parameters: {Device.Time.Enable: false}},
                 steps: [{param_gpv: Device.Time.Enable, value: false}, {emulator_action: operate, params: {command: Scan}}]",
                Failed,
                "`operate` failed",
            ),
            ("emulator_setup: {protocol: LwM2M}, steps: [{wait: 1ms}]", Blocked, "emulators.lwm2m"),
        ],
    );
    let calls = server.calls().await;
    let tools: Vec<_> = calls.iter().map(|call| call["tool"].as_str().unwrap()).collect();
    assert_eq!(
        tools.join(" "),
        "factory_reset upload_tree limit_instances set_parameters_batch invoke_event get_parameters operate"
    );
    assert_eq!(calls[0]["arguments"]["settings"], json!({"usp_broker": "stomp-1"}));
    assert_eq!(
        calls[3]["arguments"],
        json!({"parameters": {"Device.Time.Enable": "false"}, "device_serial": "test-runner-001"})
    );
}

#[tokio::test]
async fn on_the_server_a_device_reaches_its_acs_but_transfers_only_to_the_environments_hosts() {
    let (acs, other) = (Acs::start(), Acs::start());
    let project = project_at(&acs, "acs: {cwmp_url: 'CWMP/'}");
    let upload = format!("{{name: upload, fileType: 2 Vendor Log File, url: '{}/files/log'}}", other.nbi);
    let post = format!("{{http: 'POST /devices/${{device_serial}}/tasks?connection_request', json: {upload}}}");
    let refused = "{http: GET /log, expect: {'$[*].fault': {contains: '9011'}}, poll: 1s}";
    project.write("case.yaml", format!("emulator_setup: {{tree_file: 181.xml}}\nsteps: [{post}, {refused}]"));
    let site = TestSite::serving(project, &[]);
    let run = site.api("Ana").run(json!({"files": ["case.yaml"]})).await;
    assert!(["passed", "warning"].contains(&run["cases"][0]["verdict"].as_str().unwrap()), "{run:#}");
    assert_eq!(other.list("log").await.len(), 0);
}
