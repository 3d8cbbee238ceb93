//! Reading YAML as people type and save it.

use casebook::case::Node;
use casebook::formats::yaml::{read, read_case};
use serde_json::json;

#[test]
fn scalars_are_the_text_that_was_typed() {
    let text = "a: [00005, 1.10, no, 12:30, ~, 5, '5', !!str 6, true]\nb:\nsteps:\n- fill: 7\n  value: 5\n";
    assert_eq!(
        read_case(text.as_bytes()).unwrap().to_json(),
        json!({"a": ["00005", "1.10", "no", "12:30", "~", 5, "5", "6", true], "b": null, "steps": [{"fill": "7", "value": "5"}]})
    );
}

#[test]
fn entries_have_their_keys_line_and_items_their_own() {
    let document = read(b"# header\nsteps:\n\n  - open: /\n  - fill: A\n    value:\n      b\n").unwrap();
    let steps = document.get("steps").unwrap();
    let second = &steps.items()[1];
    assert_eq!([steps.line, steps.items()[0].line, second.line, second.get("value").unwrap().line], [2, 4, 5, 6]);
}

#[test]
fn aliases_and_merges_are_resolved() {
    let document = read(b"a: &a {x: 1, y: 2}\nb: &b {y: 3, z: 4}\nc:\n  x: 0\n  <<: [*a, *b]\nd: *a\n").unwrap();
    assert_eq!(document.get("c").unwrap().inline(), "x: 0, y: 2, z: 4");
    assert_eq!(document.get("d"), document.get("a"));
}

#[test]
fn the_way_a_file_was_saved_does_not_matter() {
    let clean = "title: Café\nnote: |\n  one\n  two\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [format!("\u{feff}{clean}"), clean.replace('\n', "\r\n"), format!("---\n{clean}---\n")];
    for bytes in saved.into_iter().map(String::into_bytes).chain([utf16]) {
        assert_eq!(read(&bytes), read(clean.as_bytes()));
    }
    assert_eq!(read(b"# nothing yet\n"), Ok(Node::default()));
}

#[test]
fn each_fault_has_its_line_and_a_fix() {
    for (bytes, line, told) in [
        (&b"\xef\xbb\xbfid: 1\ntitle: Caf\xe9\n"[..], 2, "save the file as UTF-8"),
        (b"i\0d\0:\0", 1, "save the file as UTF-8"),
        (b"id: 1\ntitle: a\nid: 2\n", 3, "twice, here and on line 1"),
        (b"id: 1\n---\nid: 2\n", 2, "one case per file"),
        (b"steps:\n\t- open: /\n", 2, "indent with spaces"),
        (b"id: 1\ntitle: Step 1: go\n", 2, "in quotes"),
        (b"id: 1\nexpected: \"Saved\" is shown\n", 2, "single quotes"),
        (b"title: \"open\nid: 1\n", 1, "closing quote"),
        (b"value: \"C:\\data\"\n", 1, "backslash"),
        (b"value: *star\n", 1, "in quotes"),
        (b"value: !secret\n", 1, "in quotes"),
        (b"value: &more\n", 1, "in quotes"),
        (b"value: {{name}}\n", 1, "in quotes"),
        (b"a: &a [*a]\n", 1, "itself"),
        (b"```yaml\nid: 1\n```\n", 1, "code fence"),
        (b"id: 1\ntitle:\xc2\xa0A\nsteps:\n", 2, "no-break"),
        (b"<<: text\n", 1, "only merge maps"),
        (b"id: 1\n<<<<<<< HEAD\ntitle: a\n=======\ntitle: b\n>>>>>>> main\n", 2, "git conflict"),
    ] {
        let problem = read(bytes).unwrap_err();
        let message = problem.in_file("f");
        assert!(problem.line == line && message.contains(told), "{}: {message}", bytes.escape_ascii());
    }
}

#[test]
fn limits_refuse_quickly() {
    let mut bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n".to_owned();
    let mut tower = "a0: &a0 [x]\n".to_owned();
    for level in 1..100 {
        bomb += &format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 10].join(", "));
        tower += &format!("a{level}: &a{level} [*a{}]\n", level - 1);
    }
    for (text, told) in
        [(bomb, "aliases"), (tower, "deep"), ("[".repeat(100_000), "deep"), ("#".repeat(5 << 20), "MiB")]
    {
        assert!(read(text.as_bytes()).unwrap_err().fault.contains(told), "{told}");
    }
}
