use serde_json::{Value, json};

use super::{SUITE, WATER, document};
use crate::support::TempProject;
use crate::support::mcp::McpServer;
use crate::support::model::{Says, ScriptedModel};
use crate::support::site::TestSite;
use crate::support::testrail::{TestRail, case};

const VAGUE: (&str, &str) = ("Give the pot the name \"Fern\" and keep that", "The pot looks happier");

fn rewrite() -> Value {
    json!([{"fill": "Name", "value": "Fern"}, {"click": "Save"}])
}

fn full(model: &ScriptedModel) -> String {
    format!("{SUITE} --overwrite --llm full {}", model.flags().join(" "))
}

#[test]
fn a_rewrite_keeps_the_expectation_and_is_asked_for_once() {
    let steps = [("Enter \"hunter-2-x\" in the \"Password\" field", ""), VAGUE];
    let rail = TestRail::with(json!({"cases": [case(1, "Name", &steps), case(2, "Plain", &[("Click \"Save\"", "")])]}));
    let model = ScriptedModel::saying([Says::text(&format!("```json\n{}\n```", json!({"steps": {"2": rewrite()}})))]);
    let project = TempProject::with(&[]);
    assert_eq!(
        rail.command(&project, &full(&model)).stdout,
        "2 cases: 2 created\n1 model call, 100 tokens in and 10 out\n"
    );
    let rewritten =
        json!([{"fill": "Name", "value": "Fern", "action": VAGUE.0}, {"click": "Save", "expected": VAGUE.1}]);
    let later_steps = || json!(document(&project, WATER)["steps"].as_array().unwrap()[1..]);
    assert_eq!(later_steps(), rewritten);
    assert!(!model.asked()[0].question.contains("hunter-2-x"));

    for again in [full(&model), format!("{SUITE} --llm cached_only")] {
        ["Watering", "_imports"].iter().for_each(|folder| std::fs::remove_dir_all(project.dir().join(folder)).unwrap());
        assert_eq!(rail.command(&project, &again).stdout, "2 cases: 2 created\n");
        assert_eq!(later_steps(), rewritten);
    }
    rail.change(json!({"cases": [{"id": 1, "title": "Renamed"}]}));
    assert_eq!(rail.command(&project, "sync").stdout, "1 case: 1 updated\n");
    assert_eq!((later_steps(), model.asked().len()), (rewritten, 1));
    rail.command(&project, &format!("{SUITE} --overwrite --force-refresh"));
    assert_eq!(later_steps(), json!([{"action": VAGUE.0, "expected": VAGUE.1}]));
    rail.command(&project, &format!("{} --force-refresh", full(&model)));
    assert_eq!(model.asked().len(), 2);
}

#[test]
fn an_answer_that_is_invalid_or_could_lose_a_check_changes_nothing() {
    let answers = [
        json!([{"fill": "Name"}, {"click": "Fern"}]),
        json!([{"fill": "Name", "value": "Fern"}, {"expect_text": "Pots"}]),
        json!([{"fill": "Name", "value": "Fern", "continue_on_error": true}]),
        json!([{"script": "Fern"}]),
        json!([{"fill": "Fern", "value": "${secrets.ADMIN}"}]),
        json!([{"open": "https://elsewhere.example/Fern"}]),
        json!([{"click": "Save"}]),
        json!([]),
    ];
    let mut says: Vec<Says> =
        answers.iter().map(|steps| Says::text(&json!({"steps": {"1": steps, "2": rewrite()}}).to_string())).collect();
    says.push(Says::text("I would rather not."));
    let checking = ("Give the pot the name \"Fern\" and make sure that it thrives", "");
    let cases: Vec<Value> = (1..=9).map(|id| case(id, "Name", &[VAGUE, checking])).collect();
    let (rail, project) = (TestRail::with(json!({"cases": cases})), TempProject::with(&[]));
    let told = rail.command(&project, &full(&ScriptedModel::saying(says))).stdout;
    assert_eq!((told.matches("Step 1 keeps its words").count(), told.matches("is not JSON").count()), (8, 1), "{told}");
    for id in 1..=9 {
        let steps = &document(&project, &format!("Watering/C{id}.yaml"))["steps"];
        assert_eq!(*steps, json!([{"action": VAGUE.0, "expected": VAGUE.1}, {"action": checking.0}]));
    }
}

#[tokio::test]
async fn a_job_is_grounded_by_the_knowledge_server_and_tells_its_usage() {
    let knowledge = McpServer::answering(&json!({"search": ["Radio.{i}.Enable switches a radio."]}));
    let parameters = json!({"Device.WiFi.Radio.1.Enable": false, "Device.Made.Up": "1"});
    let model = ScriptedModel::saying([Says::text(&json!({"parameters": parameters}).to_string())]);
    let project = TempProject::with(&[("casebook.yaml", &format!("mcp:\n  knowledge: {}\n", knowledge.url))]);
    let site = TestSite::serving(project, &model.flags());
    let rail = TestRail::with(json!({"cases": [{"id": 1, "custom_preconds": "The first radio is off"}]}));
    rail.connect(&site, 0).await;
    let job = site
        .api("Ana")
        .job("/api/testrail/import", json!({"case_id": 1, "llm_mode": "full", "assign_template_trees": true}))
        .await;
    assert_eq!([&job["llm_usage"]["calls"], &job["llm_usage"]["input_tokens"]], [1, 100], "{job}");
    assert!(job["cases"][0]["reason"].as_str().unwrap().contains("Device.Made.Up was refused"));
    assert_eq!(
        document(&site.project, WATER)["emulator_setup"]["parameters"],
        json!({"Device.WiFi.Radio.1.Enable": "false"})
    );
    assert!(model.asked()[0].question.contains("switches a radio"));
    assert_eq!(knowledge.calls().await[0]["arguments"]["query"], "Case 1\nThe first radio is off");
}
