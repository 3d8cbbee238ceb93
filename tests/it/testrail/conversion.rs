use casebook::device::Tree;
use casebook::formats::testrail::plain;
use serde_json::{Value, json};

use super::{SUITE, WATER, document};
use crate::support::TempProject;
use crate::support::testrail::{TestRail, case};

fn converted(site: Value, flags: &str) -> TempProject {
    let project = TempProject::with(&[]);
    let import = TestRail::with(site).command(&project, &format!("{SUITE}{flags}"));
    assert_eq!(import.code, 0, "{import:?}");
    project
}

#[test]
fn fields_shared_steps_and_attachments_arrive() {
    let full = json!({
        "id": 1, "title": "Water <b>", "priority_id": 2, "type_id": 9, "refs": "DEV-1,DEV-2", "estimate": "2m", "milestone_id": 3,
        "labels": [{"id": 1, "title": "smoke"}], "custom_soil": 1, "custom_seasons": [1, 3], "custom_owner": 5,
        "custom_indoors": true, "custom_preconds": "- A pot exists\r\n- It is dry",
        "custom_walk": [
            {"shared_step_id": 4},
            {"content": "Type \"${7*7}\" ![](index.php?/attachments/get/31)", "expected": "One\r\nTwo", "additional_info": "Slowly", "refs": "DEV-3"},
            {"content": "Look", "expected": "<p><img src=\"index.php?/attachments/get/ab-12#_t=1\" data-attachment-id=\"ab-12\"></p>"},
        ],
    });
    let site = json!({
        "cases": [full],
        "shared_steps": [{"id": 4, "custom_steps_separated": [{"content": "Open /", "expected": null}, {"content": "Click \"Pots\""}]}],
        "attachments": [
            {"id": 31, "case_id": 1, "name": "image.png", "content": "first"},
            {"id": 32, "case_id": 1, "name": "../image.png", "content": "second"},
            {"id": "ab-12", "name": "pasted", "content": "third"},
        ],
    });
    let project = converted(site, "");
    assert_eq!(
        document(&project, WATER),
        json!({
            "id": "C1", "title": "Water <b>", "section": "Watering", "project": "Pots", "priority": "High", "type": "Regression",
            "tags": ["smoke"], "reference": "DEV-1, DEV-2", "preconditions": ["A pot exists", "It is dry"],
            "steps": [
                {"action": "Open /", "fields": {"Shared step": "4"}},
                {"action": "Click \"Pots\"", "fields": {"Shared step": "4"}},
                {"action": "Type \"$${7*7}\"", "expected": "One\nTwo", "fields": {"Additional info": "Slowly", "References": "DEV-3", "Pictures": "image.png"}},
                {"action": "Look", "expected": "As in the picture", "fields": {"Pictures": "picture-ab-12.png"}},
            ],
            "fields": {"Estimate": "2m", "Milestone": "Spring", "Indoors": "true", "Owner": "QA account", "Seasons": "Spring, Autumn", "Soil": "Loam"},
        })
    );
    let files = ["image.png", "32-image.png", "picture-ab-12.png"]
        .map(|name| project.read(&format!("_files/testrail/C1/{name}")));
    assert_eq!(files, ["first", "second", "third"]);
}

#[test]
fn each_template_gives_its_steps() {
    let scenario =
        json!([{"content": "\tScenario: Dry\n\tWhen I click \"Water\"\n\tThen \"Wet\" is shown"}]).to_string();
    let project = converted(
        json!({"cases": [
            {"id": 1, "custom_steps": "1. Open /\n2. Click \"Water\"", "custom_expected": "\"Wet\" is shown"},
            {"id": 2, "custom_testrail_bdd_scenario": scenario},
            {"id": 3, "custom_mission": "Find dry pots"},
            {"id": 4, "custom_steps": "Former", "custom_steps_separated": [{"content": "Fill in\n|||:Name|Size:\n|| Fern | 2"}]},
        ]}),
        "",
    );
    let [text, bdd, session, switched] = [1, 2, 3, 4].map(|id| document(&project, &format!("Watering/C{id}.yaml")));
    assert_eq!(
        text["steps"],
        json!([{"action": "Open /"}, {"action": "Click \"Water\"", "expected": "\"Wet\" is shown"}])
    );
    assert_eq!(bdd["steps"], json!([{"action": "When I click \"Water\"", "expected": "Then \"Wet\" is shown"}]));
    assert_eq!((&session["description"], &session["steps"]), (&json!("Find dry pots"), &json!([])));
    assert_eq!(switched["steps"], json!([{"action": "Fill in\nName | Size\nFern | 2"}]));
    assert_eq!(switched["fields"], json!({"Steps": "Former"}));
}

#[test]
fn pasted_html_gives_its_text_lists_and_tables() {
    let style = format!(" style=\"{}\"", "color: rgb(1, 2, 3); ".repeat(900));
    let html = "<meta charset=utf-8><div@><ol@><li@><span@>Open <a href=\"https://example.com/pots\">the list</a></span></li>\
                <li@>Type &lt;b&gt;</li></ol><table@><tr@><th@>Name</th><th>Size</th></tr><tr@><td@>Fern</td><td>2</td></tr></table>\
                <script>alert(1)</script></div>"
        .replace('@', &style);
    assert!(html.len() > 180_000);
    let project = converted(json!({"cases": [case(1, "Pasted", &[(&html, "")])]}), "");
    let action = "1. Open the list (https://example.com/pots)\n2. Type <b>\nName | Size\nFern | 2";
    assert_eq!(document(&project, WATER)["steps"][0]["action"], action);
    assert!(project.read("_imports/testrail/C1.json").len() < 2000);
}

#[test]
fn an_attached_tree_becomes_the_tree_file_and_a_broken_one_a_template() {
    let tree = Tree::template("181-cellular.xml").unwrap().to_xml();
    let site = json!({
        "cases": [{"id": 1}, {"id": 2, "title": "Mesh nodes"}, {"id": 3}],
        "attachments": [
            {"id": 1, "case_id": 1, "name": "lab router.xml", "content": tree},
            {"id": 2, "case_id": 2, "name": "tree.xml", "content": "<Device><Cut"},
            {"id": 3, "case_id": 3, "name": "invoice.xml", "content": "<invoice/>"},
        ],
    });
    let setups = |project: &TempProject| {
        [1, 2, 3].map(|id| document(project, &format!("Watering/C{id}.yaml"))["emulator_setup"].clone())
    };
    let project = converted(site.clone(), " --emulator-serial lab-7");
    let [attached, broken, none] = setups(&project);
    assert_eq!(project.read(&format!("_trees/{}", attached["tree_file"].as_str().unwrap())), tree);
    assert_eq!((broken, none), (json!({"device_serial": "lab-7", "tree_file": "181-mesh-de.xml"}), Value::Null));
    assert_eq!(setups(&converted(site, " --template-trees"))[2], json!({"tree_file": "181.xml"}));
}

#[test]
fn the_steps_are_those_that_the_cases_template_shows() {
    let field = |name: &str, kind: u8, templates: &[u64]| json!({"system_name": format!("custom_{name}"), "label": name, "type_id": kind, "template_ids": templates});
    let fields =
        [field("steps", 3, &[1, 4]), field("expected", 3, &[1, 3, 4]), field("steps_separated", 10, &[2, 3, 4])];
    let filled = |id: u64| {
        json!({"id": id, "template_id": id, "custom_steps": "Open /text", "custom_expected": "Done",
               "custom_steps_separated": [{"content": "Open /separate"}]})
    };
    let mut cases: Vec<Value> = (1..=4).map(filled).collect();
    cases.push(json!({"id": 5, "template_id": 1, "custom_steps_separated": [{"content": "Open /only"}]}));
    let project = converted(json!({"case_fields": fields, "cases": cases}), "");
    let case = |id: u64| document(&project, &format!("Watering/C{id}.yaml"));
    assert_eq!(case(1)["steps"], json!([{"action": "Open /text", "expected": "Done"}]));
    assert_eq!(case(1)["fields"], json!({"Former steps": "Open /separate"}));
    assert_eq!(case(2)["steps"], json!([{"action": "Open /separate"}]));
    assert_eq!(case(3)["steps"], json!([{"action": "Open /separate", "expected": "Done"}]));
    assert_eq!(case(4)["steps"], json!([{"action": "Open /separate"}, {"action": "Open /text", "expected": "Done"}]));
    assert_eq!(case(5)["steps"], json!([{"action": "Open /only"}]));
}

#[test]
fn struck_text_is_marked_and_a_cells_paragraph_does_not_end_its_row() {
    assert_eq!(plain("<p><s>Click \"Delete\"</s></p>"), "~~Click \"Delete\"~~");
    let table =
        "<table><tr><td><p>Name</p></td><td>Size</td></tr><tr><td>\n<p>Fern</p>\n</td><td><p>2</p></td></tr></table>";
    assert_eq!(plain(table), "Name | Size\nFern | 2");
}
