//! Seeded sequences of form edits: each gives the intended case, and leaves every other line alone.

use casebook::app::form::{CaseForm, StepForm};
use casebook::case::{Case, Node};
use casebook::formats::yaml::{edit, read_case};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

const TEXTS: [&str; 14] = [
    "Save",
    "00005",
    "1.10",
    "no",
    "12:30",
    "a: b",
    "#1",
    "it's",
    "say \"hi\"",
    "é😀",
    "[x]",
    "- y",
    "null",
    "${secrets.A}",
];
const FIELDS: [&str; 4] = ["title", "section", "priority", "portal"];
const ACTIONS: [&str; 3] = ["click", "hover", "expect_text"];

/// A piece of the file, and the part of the case that it spells.
#[derive(Clone)]
struct Piece {
    json: Value,
    /// Its lines with their comments, until an edit touches it.
    text: Option<String>,
    /// Lines that outlive any edit but a removal.
    kept: Vec<String>,
}

struct Model {
    fields: Vec<(&'static str, Piece)>,
    steps: Vec<Piece>,
}

fn generate(rng: &mut StdRng) -> (String, Model) {
    let mut serial = 0;
    let mut scalar = |rng: &mut StdRng| {
        serial += 1;
        let word = format!("word{serial}");
        let quote = ["", "'", "\""].choose(rng).unwrap();
        let comment = if rng.random() { format!("  # about {word}") } else { String::new() };
        (format!("{quote}{word}{quote}{comment}"), word)
    };
    let mut model = Model { fields: Vec::new(), steps: Vec::new() };
    let mut file = "# The header.\n\nx-unknown: {a: [1, 2], b: 007}\n".to_owned();
    for key in FIELDS {
        if rng.random() {
            let (written, word) = scalar(rng);
            let text = format!("{key}:   {written}\n");
            file += &text;
            model.fields.push((key, Piece { json: json!(word), text: Some(text), kept: Vec::new() }));
        }
    }
    file += "steps:\n";
    let indent = " ".repeat(rng.random_range(0..3) * 2);
    for number in 0..rng.random_range(1..7) {
        let ((written, word), (value_written, value)) = (scalar(rng), scalar(rng));
        let (lines, mut json) = match rng.random_range(0..3) {
            0 => (format!("click: {written}"), json!({"click": word})),
            1 => (format!("fill: {written}\n{indent}  value: {value_written}"), json!({"fill": word, "value": value})),
            _ => (
                format!("type: nav\n{indent}  nav_action: tab\n{indent}  nav_target: {written}"),
                json!({"type": "nav", "nav_action": "tab", "nav_target": word}),
            ),
        };
        let kept = vec![format!("{indent}# Step {number}.\n"), format!("{indent}  x-note{number}: 1.50   # unknown\n")];
        json[format!("x-note{number}")] = json!("1.50");
        let text = format!("{}{indent}- {lines}\n{}", kept[0], kept[1]);
        file += &text;
        model.steps.push(Piece { json, text: Some(text), kept });
    }
    (file + "x-last: |\n  two\n  lines\n", model)
}

fn type_into(inputs: &mut Vec<(String, String)>, name: &str, text: &str) {
    inputs.retain(|(known, _)| known != name);
    inputs.push((name.to_owned(), text.to_owned()));
}

/// Makes one edit in the form, and the same in the model.
fn make_an_edit(rng: &mut StdRng, form: &mut CaseForm, model: &mut Model) {
    let text = *TEXTS.choose(rng).unwrap();
    let fresh = |json| Piece { json, text: None, kept: Vec::new() };
    let at = rng.random_range(0..model.steps.len());
    match rng.random_range(0..8) {
        choice @ (0 | 1) => {
            let key = *FIELDS.choose(rng).unwrap();
            type_into(&mut form.fields, key, if choice == 0 { text } else { "" });
            model.fields.retain(|(known, _)| *known != key);
            model.fields.extend((choice == 0).then(|| (key, fresh(json!(text)))));
        }
        2 => {
            let verb = *ACTIONS.choose(rng).unwrap();
            form.steps.insert(at, StepForm { target: text.to_owned(), ..StepForm::new(verb) });
            model.steps.insert(at, fresh(json!({verb: text})));
        }
        3 if model.steps.len() > 1 => drop((form.steps.remove(at), model.steps.remove(at))),
        3 | 4 => {
            let (step, piece) = (form.steps.remove(at), model.steps.remove(at));
            let to = rng.random_range(0..=model.steps.len());
            form.steps.insert(to, step);
            model.steps.insert(to, piece);
        }
        choice => {
            let (step, piece) = (&mut form.steps[at], &mut model.steps[at]);
            let is_long = piece.json.get("type").is_some();
            let target_key = if is_long { "nav_target".to_owned() } else { step.verb.clone() };
            piece.text = None;
            if choice == 5 {
                step.target = text.to_owned();
                piece.json[target_key] = json!(text);
            } else if choice == 6 || is_long {
                let key = *["expected", "in"].choose(rng).unwrap();
                let text = if key == "expected" { format!("{text}\nand more") } else { text.to_owned() };
                type_into(&mut step.fields, key, &text);
                piece.json[key] = json!(text);
            } else {
                let keys = piece.json.as_object_mut().unwrap();
                let target = keys.remove(&target_key).unwrap();
                keys.remove("value");
                step.verb = (*ACTIONS.choose(rng).unwrap()).to_owned();
                keys.insert(step.verb.clone(), target);
            }
        }
    }
}

#[test]
fn any_sequence_of_form_edits_gives_the_intended_case_and_leaves_other_lines_alone() {
    for seed in 0..400 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let (file, mut model) = generate(rng);
        let line_end = *["\n", "\r\n"].choose(rng).unwrap();
        let mut bytes = file.replace('\n', line_end).into_bytes();
        for _save in 0..3 {
            let base = read_case(&bytes).unwrap();
            let mut form = CaseForm::of(&base);
            assert_eq!(edit(&bytes, &form.apply(&base).unwrap()).unwrap(), bytes, "seed {seed}: an untouched form");
            (0..rng.random_range(1..5)).for_each(|_| make_an_edit(rng, &mut form, &mut model));
            bytes = edit(&bytes, &form.apply(&base).unwrap()).unwrap();

            let saved = String::from_utf8(bytes.clone()).unwrap();
            let mut intended = json!({"x-unknown": {"a": [1, 2], "b": "007"}, "x-last": "two\nlines\n"});
            model.fields.iter().for_each(|(key, piece)| intended[key] = piece.json.clone());
            intended["steps"] = model.steps.iter().map(|piece| piece.json.clone()).collect();
            let document = read_case(&bytes).unwrap();
            assert_eq!(document, Node::from_json(&intended), "seed {seed}:\n{saved}");
            assert!(Case::read(&document, "c").is_ok(), "seed {seed}:\n{saved}");

            assert_eq!(saved.matches('\n').count(), saved.matches(line_end).count(), "seed {seed}: line ends");
            let pieces = model.fields.iter().map(|(_, piece)| piece).chain(&model.steps);
            let untouched = pieces.flat_map(|piece| piece.text.iter().chain(&piece.kept)).map(String::as_str);
            for lines in
                untouched.chain(["# The header.\n", "x-unknown: {a: [1, 2], b: 007}\n", "x-last: |\n  two\n  lines\n"])
            {
                assert!(
                    saved.replace('\r', "").contains(lines),
                    "seed {seed} lost:\n{lines}\nfrom:\n{file}\nin:\n{saved}"
                );
            }
        }
    }
}
