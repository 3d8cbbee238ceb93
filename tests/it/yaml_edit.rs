//! Saving a case changes only the lines that were edited.

use casebook::case::{Node, Value};
use casebook::formats::yaml::{edit, read_case, write};
use serde_json::{Value as Json, json};

/// Edits as the API does: through JSON, which has no line numbers.
#[track_caller]
fn edited(original: &str, change: impl FnOnce(&mut Json)) -> String {
    let mut json = read_case(original.as_bytes()).unwrap().to_json();
    change(&mut json);
    String::from_utf8(edit(original.as_bytes(), &Node::from_json(&json)).unwrap()).unwrap()
}

fn steps(case: &mut Json) -> &mut Vec<Json> {
    case["steps"].as_array_mut().unwrap()
}

fn remove(map: &mut Json, key: &str) {
    map.as_object_mut().unwrap().shift_remove(key).unwrap();
}

const CASE: &str = "\
# The header
id: C1   # from TestRail
title: 'Log in'
owner: null

steps:
  # Start
  - open: /login

  # Who
  - fill: \"Pin\"  # four digits
    value: 0004
    # x-note: later

  - click: Send
# The end
";

#[test]
fn an_equal_document_gives_the_same_bytes() {
    assert_eq!(edited(CASE, |case| case.as_object_mut().unwrap().sort_keys()), CASE);
}

#[test]
fn a_value_keeps_its_quotes_and_its_comment() {
    let saved = edited(CASE, |case| {
        case["id"] = json!("C2");
        case["title"] = json!("It's in");
        case["steps"][1] = json!({"fill": "Code", "value": "0005"});
    });
    let expected = CASE.replace("C1", "C2").replace("Log in", "It''s in").replace("Pin", "Code").replace("04", "05");
    assert_eq!(saved, expected);
}

#[test]
fn a_moved_step_takes_its_comments_along() {
    let (start, who) = (
        "  # Start\n  - open: /login\n",
        "  # Who\n  - fill: \"Pin\"  # four digits\n    value: 0004\n    # x-note: later\n",
    );
    assert_eq!(
        edited(CASE, |case| steps(case).swap(0, 1)),
        CASE.replace(&format!("{start}\n{who}"), &format!("{who}\n{start}"))
    );
}

#[test]
fn the_form_can_move_and_rewrite_a_step_at_once() {
    let original = "steps:\n- click: A # first\n- click: B # second\n";
    let mut case = read_case(original.as_bytes()).unwrap();
    let Value::List(steps) = &mut case.get_mut("steps").unwrap().value else { panic!() };
    steps.swap(0, 1);
    steps[0].set("click", Node::text("A"));
    steps[1].set("click", Node::text("Z"));
    assert_eq!(edit(original.as_bytes(), &case).unwrap(), b"steps:\n- click: A # second\n- click: Z # first\n");
}

#[test]
fn removing_keeps_the_comments_around() {
    assert_eq!(edited(CASE, |case| remove(case, "id")), CASE.replace("id: C1   # from TestRail\n", ""));
    assert_eq!(edited(CASE, |case| drop(steps(case).pop())), CASE.replace("\n  - click: Send\n", ""));
    assert_eq!(edited(CASE, |case| drop(steps(case).remove(0))), CASE.replace("  - open: /login\n", ""));
    assert_eq!(
        edited("steps:\n- in: Row\n  click: A\n", |case| remove(&mut case["steps"][0], "in")),
        "steps:\n- click: A\n"
    );
    assert_eq!(
        edited("steps: # all\n  # one\n  - click: A\n", |case| steps(case).clear()),
        "steps: [] # all\n  # one\n"
    );
}

#[test]
fn new_keys_and_steps_go_where_they_are_meant_in_the_files_style() {
    let saved = edited(CASE, |case| {
        case.as_object_mut().unwrap().shift_insert(2, "tags".into(), json!(["no", "smoke"]));
        steps(case).insert(2, json!({"action": "Wait", "expected": "One\nTwo"}));
    });
    let step = "  - action: Wait\n    expected: |-\n      One\n      Two\n\n  - click";
    assert_eq!(saved, CASE.replace("owner", "tags:\n  - \"no\"\n  - smoke\nowner").replace("  - click", step));
    assert_eq!(
        edited("steps:\n-   open: /\n", |case| case["after"] = json!([{"fill": "A", "value": "b"}])),
        "steps:\n-   open: /\nafter:\n-   fill: A\n    value: b\n"
    );
}

#[test]
fn another_verb_keeps_the_line() {
    let saved = edited("steps:\n  - click: 'A' # why\n    in: Row\n", |case| {
        case["steps"][0] = json!({"hover": "A", "in": "Row"})
    });
    assert_eq!(saved, "steps:\n  - hover: 'A' # why\n    in: Row\n");
}

#[test]
fn the_first_step_of_an_empty_list_is_in_block_style() {
    for (original, head) in
        [("steps:\n", "steps:"), ("steps: []  # none\n", "steps:  # none"), ("# new\n", "# new\nsteps:")]
    {
        assert_eq!(edited(original, |case| case["steps"] = json!([{"open": "/"}])), format!("{head}\n  - open: /\n"));
    }
}

#[test]
fn flow_style_stays() {
    let original = "tags: [ a,b ]\nsteps: [\n  {open: /},  # go\n  # then\n  {\"click\":\"A\"},\n]\n";
    let saved = edited(original, |case| {
        case["tags"] = json!(["a", "b", "c, d"]);
        steps(case).swap(0, 1);
        case["steps"][1]["timeout"] = json!("5s");
    });
    assert_eq!(
        saved,
        "tags: [ a,b,\"c, d\" ]\nsteps: [\n  # then\n  {\"click\":\"A\"},\n  {open: /, timeout: 5s},  # go\n]\n"
    );
}

#[test]
fn block_scalars_keep_their_form() {
    let original = "a: |  # why\n    one\n    two\nb: >-\n  the quick brown\n  fox jumps over\n  the dog\nc: x\n";
    let saved = edited(original, |case| {
        case["a"] = json!("one\n2\n");
        case["b"] = json!("the quick brown fox jumps over the cat");
    });
    assert_eq!(saved, original.replace("two", "2").replace("dog", "cat"));
}

#[test]
fn editing_one_use_of_an_anchor_leaves_the_others() {
    let original = "common: &c\n  in: Row\n  nth: 2\nsteps:\n  - click: A\n    <<: *c\n  - &b {click: B}\n  - *b\n";
    assert_eq!(
        edited(original, |case| case["steps"][0]["nth"] = json!(3)),
        original.replace("*c\n", "*c\n    nth: 3\n")
    );
    assert_eq!(edited(original, |case| remove(&mut case["steps"][0], "nth")), original.replace("<<: *c", "in: Row"));
    assert_eq!(edited(original, |case| case["steps"][2]["click"] = json!("C")), original.replace("*b", "click: C"));
    assert_eq!(
        edited(original, |case| case["common"]["in"] = json!("Card")),
        original.replace("Row", "Card").replace("*c\n", "*c\n    in: Row\n")
    );
}

#[test]
fn line_ends_byte_order_marks_and_a_missing_last_newline_stay() {
    let add = |case: &mut Json| case["tags"] = json!(["é"]);
    assert_eq!(edited("\u{feff}id: ü\r\ntitle: A", add), "\u{feff}id: ü\r\ntitle: A\r\ntags:\r\n  - é");
    assert_eq!(edited("id: 1\r", add), "id: 1\rtags:\r  - é\r");
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    assert_eq!(edit(&utf16("\u{feff}id: a\n"), &Node::from_json(&json!({"id": "é"}))), Ok(utf16("\u{feff}id: é\n")));
}

#[test]
fn what_cannot_be_edited_in_place_is_refused() {
    let problem = edit(b"? id\n: 1\n", &Node::from_json(&json!({"id": "2"}))).unwrap_err();
    assert_eq!(problem.fix, "edit the file as text");
}

#[test]
fn a_new_file_quotes_only_what_a_reader_would_misread() {
    let plain = ["Save as…", "/a?b=c#d", "${secrets.X}", "1.2.3", "5s", "it's \"ok\"", "-x", "C:\\a"];
    let quoted =
        ["no", "y", "12:30", "00005", "1.10", "1e3", "0x1F", "2024-01-02", "null", "~", "", " a", "a: b", "a #b", "*a"];
    for text in plain {
        assert_eq!(write(&Node::from_json(&json!({"a": text}))), format!("a: {text}\n"));
    }
    for text in quoted {
        assert_eq!(write(&Node::from_json(&json!({"a": text}))), format!("a: \"{text}\"\n"));
    }
    let case = json!({"id": "C1", "steps": [{"click": "A", "nth": 2, "expected": "\"Saved\" is shown"}], "tags": []});
    assert_eq!(
        write(&Node::from_json(&case)),
        "id: C1\nsteps:\n  - click: A\n    nth: 2\n    expected: '\"Saved\" is shown'\ntags: []\n"
    );
}
