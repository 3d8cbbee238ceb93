//! Trees and device settings that are derived from a case's text, and the form that edits them.

use casebook::app::form::CaseForm;
use casebook::author::device_state::{Adviser, Generation, Proposal, Scope};
use casebook::case::{Case, Node};
use casebook::device::Tree;
use casebook::formats::yaml;
use casebook::probe::mcp::Server;
use serde_json::{Value, json};

use crate::support::TempProject;
use crate::support::mcp::McpServer;
use crate::support::model::{Says, ScriptedModel};
use crate::support::site::TestSite;

const CPU: &str = "Device.DeviceInfo.ProcessStatus.CPUUsage";
const CLIENT: &str = "Device.WiFi.AccessPoint.1.AssociatedDevice.1.";
const SMALL_TREE: &str =
    "<Device><DeviceInfo><ModelName>M1</ModelName></DeviceInfo><Users><Password>pw-in-tree</Password></Users></Device>";

async fn propose(project: &TempProject, case: Value, scope: Scope, adviser: Option<Adviser>) -> Proposal {
    let generation = Generation { project: project.open(), document: Node::from_json(&case), scope, adviser };
    let proposal = generation.propose(drop).await.unwrap();
    Case::read(&proposal.document, "").unwrap();
    proposal
}

async fn setup_for(preconditions: &[&str]) -> Value {
    let proposal = propose(&TempProject::with(&[]), json!({"preconditions": preconditions}), Scope::Setup, None).await;
    assert_eq!((&proposal.faults, &proposal.unread), (&vec![], &vec![]), "{preconditions:?}");
    proposal.document.to_json()["emulator_setup"].take()
}

#[tokio::test]
async fn paths_counts_and_levels_are_read_by_rule() {
    let (signal, noise) = (format!("{CLIENT}SignalStrength"), format!("{CLIENT}Noise"));
    for (sentence, path, value) in [
        ("Device.DeviceInfo.ModelName is \"X 1\".", "Device.DeviceInfo.ModelName", "X 1"),
        ("Set `Device.WiFi.Radio.1.Channel` to 11.", "Device.WiFi.Radio.1.Channel", "11"),
        ("Device.DeviceInfo.ModelName = ax, and more", "Device.DeviceInfo.ModelName", "ax"),
        ("CPU usage is 85%", CPU, "85"),
        ("CPU load > 90 %", CPU, "95"),
        ("The SNR is 40 dB", &signal, "-55"),
        ("SNR between 20 and 30", &signal, "-70"),
        ("SNR is 30 and 2 clients are connected", &signal, "-65"),
        ("SNR > 10 dB and < 20 dB", &signal, "-80"),
        ("Noise is -90 dBm, SNR = 25", &signal, "-65"),
        ("RSSI −60 dBm with an SNR of 20", &noise, "-80"),
        ("Client 1 has an SNR of 5, client 2 has an SNR of 45", &signal, "-90"),
    ] {
        assert_eq!(setup_for(&[sentence]).await["parameters"][path], value, "{sentence}");
    }
    let setup =
        setup_for(&["One Wi-Fi client is connected, with an SNR of 40", "The device has 2 Ethernet ports"]).await;
    assert_eq!(setup["parameters"], json!({&signal: "-55", &noise: "-95"}));
    let limits = &setup["instance_limits"];
    assert_eq!([&limits["Device.Hosts.Host."], &limits["Device.Ethernet.Interface."]], [1, 2]);
    assert_eq!(setup["tree_file"], "181.xml");
    let setup = setup_for(&[&format!("{CLIENT}OperatingStandard is missing"), "A mesh with one extender"]).await;
    assert_eq!(setup["delete_objects"], json!([format!("{CLIENT}OperatingStandard")]));
    assert_eq!(setup["tree_file"], "181-mesh-de.xml");
}

#[tokio::test]
async fn a_tree_grows_for_the_text_and_a_step_never_finds_its_work_done() {
    let case = json!({"id": "C5", "preconditions": ["12 wireless clients", "The moon is full"],
        "emulator_setup": {"x-note": "kept", "parameters": {CPU: "1"}, "phases": [{"name": "CPU usage is 99%", "diag_params": {"a": 1}}]},
        "steps": [{"action": "Set Device.X_ACME.Mode to \"eco\" in the portal"}]});
    let proposal = propose(&TempProject::with(&[]), case, Scope::Setup, None).await;
    let (name, xml) = proposal.tree.unwrap();
    let tree = Tree::read(xml.as_bytes()).unwrap();
    let clients =
        tree.parameters().filter(|it| it.path.contains(".AssociatedDevice.") && it.path.ends_with(".SignalStrength"));
    assert_eq!((clients.count(), tree.get("Device.X_ACME.Mode").unwrap().value), (12, ""));
    let phases = json!([{"name": "CPU usage is 99%", "diag_params": {"a": 1}, "parameters": {CPU: "99"}}]);
    assert_eq!(
        proposal.document.to_json()["emulator_setup"],
        json!({"x-note": "kept", "phases": phases, "tree_file": name})
    );
    assert_eq!(proposal.unread, ["The moon is full"]);
}

#[tokio::test]
async fn an_adviser_is_asked_again_until_the_scoring_script_agrees() {
    let project = TempProject::with(&[]);
    let scoring = r#"if grep -q '"Device.DeviceInfo.ModelName": *"Slow"'; then ok=true; else ok=false; fi
        echo "{\"checks\": [{\"name\": \"a slow model\", \"passed\": $ok}]}""#;
    project.script("score_tree", scoring);
    let case = json!({"credentials": {"password": "hunter-2"}, "preconditions": ["A slow device, password hunter-2", "CPU usage is 80%"]});
    let answer = |model: &str| json!({"parameters": {"Device.DeviceInfo.ModelName": model, CPU: 5}}).to_string();
    let model = ScriptedModel::saying(["I have set it.".to_owned(), answer("Fast"), answer("Slow")].map(Says::Text));
    let proposal = propose(&project, case.clone(), Scope::Setup, Some(Adviser::Model(model.model()))).await;
    assert_eq!(
        proposal.document.to_json()["emulator_setup"]["parameters"],
        json!({CPU: "80", "Device.DeviceInfo.ModelName": "Slow"})
    );
    let asked = model.asked();
    assert_eq!((proposal.faults.len(), proposal.usage.calls), (0, 3));
    assert!(asked[2].question.contains("fails “a slow model”") && !asked[0].question.contains("hunter-2"));

    let trees = McpServer::answering(&json!({"generate_tree": ["<not a tree", {"xml": SMALL_TREE}]}));
    let adviser = Adviser::TreeServer(Server { url: trees.url.parse().unwrap(), key: None }, None);
    let proposal = propose(&project, case, Scope::Tree, Some(adviser)).await;
    assert!(
        proposal.tree.unwrap().1.contains("M1") && proposal.faults[0].contains("a slow model"),
        "{:?}",
        proposal.faults
    );
    assert!(trees.calls().await[1]["arguments"]["feedback"].as_str().unwrap().contains("cannot be read"));
}

#[test]
fn a_form_that_was_not_touched_changes_no_block_of_any_shape() {
    for block in [
        "{}",
        "",
        "words",
        "{parameters: [], phases: , delete_objects: [], ui_preconditions: [noop, {action: A, params: {b: [1]}, c: 2}]}",
        "{phases: [{name: 1, parameters: {}, preflight: [x]}, {}], wifi_client_limit: 02, x: {y: z}}",
        "{delete_objects: Device.A., ui_preconditions: {action: A}}",
    ] {
        let base = yaml::read_case(format!("emulator_setup: {block}\n").as_bytes()).unwrap();
        assert_eq!(CaseForm::of(&base).apply(&base).unwrap(), base, "{block}");
    }
}

#[tokio::test]
async fn trees_are_uploaded_searched_and_deleted_through_the_api() {
    let site = TestSite::with(&[("a.yaml", "preconditions: [Device.DeviceInfo.ModelName = M2]\n")]);
    let (ana, vic) = (site.api("Ana"), site.api("Vic"));
    let upload = async |name, text: &str| ana.upload("/api/trees/upload", name, text).await;
    assert_eq!(
        upload("../lab.xml", SMALL_TREE).await.json(),
        json!({"name": "lab.xml", "replaced": false, "parameters": 2})
    );
    assert_eq!(upload("lab.xml", &SMALL_TREE.replace("M1", "M0")).await.json()["replaced"], true);
    assert_eq!([upload("bad.xml", "<Device>").await.status, upload("181.xml", SMALL_TREE).await.status], [400, 409]);
    assert_eq!(vic.get("/api/trees").await.json()["trees"].as_array().unwrap().last().unwrap()["name"], "lab.xml");
    assert_eq!(vic.get("/api/trees/lab.xml?q=modelname").await.json()["entries"][0]["value"], "M0");
    assert_eq!(vic.get("/api/trees/lab.xml?under=Device.").await.json()["total"], 2);
    assert!(!vic.get("/api/trees/lab.xml").await.text.contains("pw-in-tree"));
    upload("lab.csv", "Parameter,Value\nDevice.WiFi.X_A_WEPKey1,pw-in-tree").await.json();
    for shown in ["/api/trees/lab.csv", "/api/tests/_trees%2Flab.csv/history/1"] {
        let answer = vic.get(shown).await;
        assert!(answer.status == 200 && !answer.text.contains("pw-in-tree"), "{shown}: {}", answer.text);
    }
    assert_eq!(vic.get("/api/trees/..%2Fa.yaml").await.status, 404);

    ana.edit("a.yaml", |case| case["emulator_setup"] = json!({"tree_file": "lab.xml"})).await.json();
    assert_eq!(vic.get("/api/tests").await.json()["tests"][0]["blocked"], true);
    let proposed = ana.post("/api/tests/a.yaml/regenerate", json!({})).await.json();
    assert_eq!(
        proposed["emulator_setup"],
        json!({"tree_file": "lab.xml", "parameters": {"Device.DeviceInfo.ModelName": "M2"}})
    );
    assert!(ana.delete("/api/trees/lab.xml").await.text.contains("a.yaml uses this tree"));
    ana.delete("/api/tests/a.yaml").await.json();
    assert_eq!(
        [ana.delete("/api/trees/lab.xml").await.status, ana.delete("/api/trees/181.xml").await.status],
        [204, 404]
    );
    let trashed = ana.get("/api/trash").await.json()["tests"][0]["id"].clone();
    ana.post(&format!("/api/trash/{trashed}/restore"), json!({})).await.json();
    assert_eq!(site.project.read("_trees/lab.xml"), SMALL_TREE.replace("M1", "M0"));
}
