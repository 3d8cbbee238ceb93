//! Seeded random edits on generated awkward files.

use casebook::case::{Node, Value, settle_types};
use casebook::formats::yaml::{edit, read, read_case, write};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const SEEDS: u64 = 500;

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "Save", "two words", "é✓", "😀", " ", "\n", "\n", "\t", ": ", " #", "'", "\"", "\\", "- ", "[", "}", ",", "*", "&", "!",
    "|", "5", "007", "1.10", "no", "null", "true", "<<", "---", "\r", "\u{1b}", "\u{85}", "\u{a0}", "?", "%", ":",
];

fn random_text(rng: &mut StdRng) -> String {
    (0..rng.random_range(0..5)).map(|_| *FRAGMENTS.choose(rng).unwrap()).collect()
}

fn random_node(rng: &mut StdRng, depth: u32) -> Node {
    match rng.random_range(0..if depth == 0 { 6 } else { 9 }) {
        0 => Node::default(),
        1 => Value::unquoted(["3", "true", "-1.5"].choose(rng).unwrap()).into(),
        2..6 => Node::text(random_text(rng)),
        6 => Node::list((0..rng.random_range(0..3)).map(|_| random_node(rng, depth - 1))),
        _ => (0..rng.random_range(0..4)).fold(Node::empty_map(), |mut map, _| {
            map.set(&random_text(rng), random_node(rng, depth - 1));
            map
        }),
    }
}

/// Writes a case in every style at once. Each comment is numbered, so it is unique.
struct Typist {
    rng: StdRng,
    text: String,
    comments: u32,
    anchors: Vec<String>,
    uses_aliases: bool,
}

impl Typist {
    fn case(seed: u64, uses_aliases: bool) -> String {
        let rng = StdRng::seed_from_u64(seed);
        let mut typist = Self { rng, text: String::new(), comments: 0, anchors: Vec::new(), uses_aliases };
        typist.gap(0);
        typist.sometimes("---\n");
        for key in ["id", "title", "tags", "x-owner"] {
            typist.entry(key, 0);
            typist.gap(0);
        }
        typist.text += "steps:";
        typist.end_line();
        let dash = typist.rng.random_range(0..3) * 2;
        for number in 0..typist.rng.random_range(1..6) {
            typist.gap(dash);
            typist.step(number, dash);
        }
        typist.gap(0);
        if typist.rng.random() {
            typist.entry("x-last", 0);
        }
        let text = if typist.rng.random_ratio(1, 4) { typist.text.trim_end() } else { &typist.text };
        text.replace('\n', ["\n", "\n", "\r\n"].choose(&mut typist.rng).unwrap())
    }

    fn sometimes(&mut self, text: &str) {
        if self.rng.random_ratio(1, 4) {
            self.text += text;
        }
    }

    fn comment(&mut self, before: &str, after: &str) {
        self.comments += 1;
        self.sometimes(&format!("{before}# ñ: [{}], 'x{after}", self.comments));
    }

    fn end_line(&mut self) {
        self.comment("  ", "");
        self.text.push('\n');
    }

    fn gap(&mut self, column: usize) {
        for _ in 0..2 {
            self.sometimes("\n");
            self.comment(&" ".repeat(column), "\n");
        }
    }

    fn step(&mut self, number: u32, dash: usize) {
        self.text += &" ".repeat(dash);
        let width = [2, 2, 4].choose(&mut self.rng).copied().unwrap();
        let margin = " ".repeat(dash + width);
        match self.rng.random_range(0..8) {
            0 => self.text += &format!("- {{click: Flow {number}, in: 'Row' }}"),
            1 => self.text += &format!("- Plain sentence {number}"),
            2 if !self.anchors.is_empty() => self.text += &format!("- *{}", self.anchors[0]),
            shape => {
                if self.uses_aliases && self.rng.random() {
                    self.text += &format!("- &step{number}\n{margin}");
                } else if shape == 3 {
                    self.text += &format!("-\n{margin}");
                } else {
                    self.text += &format!("{:width$}", "-");
                }
                let has_anchor = self.text.trim_end().ends_with(&format!("&step{number}"));
                self.text += &format!("fill: Field {number}");
                self.end_line();
                if let Some(anchor) = self.anchors.choose(&mut self.rng).cloned() {
                    self.sometimes(&format!("{margin}<<: *{anchor}\n"));
                }
                for key in &["value", "expected", "x-note"][..self.rng.random_range(0..4)] {
                    self.comment(&margin, "\n");
                    self.entry(key, margin.len());
                }
                self.comment(&margin, "\n");
                self.anchors.extend(has_anchor.then(|| format!("step{number}")));
                return;
            }
        }
        self.end_line();
    }

    fn entry(&mut self, key: &str, column: usize) {
        let values = [
            " plain é",
            "   0005",
            " 12",
            " 'it''s # no'",
            " \"a\\\"b\"",
            "",
            " [a,  'b' ]",
            " []",
            " {a: 1, b: [c]}",
            " long\n  plain text",
            "\n  below",
            " [\n    a,  # flow\n    # own\n    b\n  ]",
            "\n  a: 1\n  b:\n  - c\n  - - d\n    - e",
            " |\n  one\n\n  # two\n",
            " >-\n    folded\n    text\n",
        ];
        let value = values.choose(&mut self.rng).unwrap();
        let margin = " ".repeat(column);
        self.text += &format!("{margin}{key}:{}", value.trim_end().replace("\n ", &format!("\n{margin} ")));
        if value.ends_with('\n') { self.text.push('\n') } else { self.end_line() }
    }
}

fn members(node: &mut Node) -> Vec<&mut Node> {
    match &mut node.value {
        Value::List(items) => items.iter_mut().collect(),
        Value::Map(entries) => entries.iter_mut().map(|(_, node)| node).collect(),
        _ => Vec::new(),
    }
}

/// Changes, adds, removes, copies or moves something at any depth.
fn mutate(node: &mut Node, rng: &mut StdRng, is_root: bool) {
    let count = members(node).len();
    if count > 0 && rng.random_ratio(2, 3) {
        let at = if is_root && rng.random() { count - 1 } else { rng.random_range(0..count) };
        return mutate(members(node).swap_remove(at), rng, false);
    }
    let (at, to) = (rng.random_range(0..count.max(1)), rng.random_range(0..=count));
    match (&mut node.value, rng.random_range(0..5)) {
        (Value::List(items), 0) if count > 0 => drop(items.remove(at)),
        (Value::List(items), 1) if count > 0 => items.insert(to, items[at].clone()),
        (Value::List(items), 2) if count > 0 => {
            let item = items.remove(at);
            items.insert(to.min(count - 1), item);
        }
        (Value::List(items), 3) => items.insert(to, random_node(rng, 2)),
        (Value::Map(entries), 0 | 1) if count > 1 => drop(entries.remove(at)),
        (Value::Map(entries), choice) if choice < 4 || is_root => {
            entries.insert(to, (format!("k{}{}", rng.random::<u32>(), random_text(rng)), random_node(rng, 2)));
        }
        (value, _) => *value = random_node(rng, 2).value,
    }
}

#[track_caller]
fn save(original: &str, intended: &Node, seed: u64) -> String {
    let saved = edit(original.as_bytes(), intended)
        .unwrap_or_else(|problem| panic!("seed {seed}: {problem}\n{original}\n=== intended\n{}", write(intended)));
    let mut settled = intended.clone();
    settle_types(&mut settled);
    assert_eq!(read_case(&saved).unwrap().to_json(), settled.to_json(), "seed {seed}");
    String::from_utf8(saved).unwrap()
}

#[test]
fn any_sequence_of_edits_gives_the_intended_case() {
    for seed in 0..SEEDS {
        let mut rng = StdRng::seed_from_u64(!seed);
        let mut text = Typist::case(seed, true);
        for _ in 0..3 {
            let mut intended = read_case(text.as_bytes()).unwrap_or_else(|problem| panic!("{problem:?}\n{text}"));
            for _ in 0..rng.random_range(1..4) {
                mutate(&mut intended, &mut rng, true);
            }
            if rng.random() {
                intended = Node::from_json(&intended.to_json());
            }
            text = save(&text, &intended, seed);
        }
    }
}

/// The lines of the member that starts at `line`, without the comment lines and blank lines after it.
fn lines_of(text: &str, line: u32, is_step: bool) -> std::ops::Range<usize> {
    let lines: Vec<&str> = text.lines().collect();
    let at = line as usize - 1;
    let start = at - usize::from(is_step && lines[at - 1].trim() == "-");
    let column = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let own = column(lines[start]);
    let inside = lines[start + 1..].iter().take_while(|line| line.is_empty() || column(line) > own);
    start..start + 1 + inside.count()
}

#[test]
fn form_edits_leave_every_other_line_alone() {
    for seed in 0..SEEDS {
        let mut rng = StdRng::seed_from_u64(!seed);
        let original = Typist::case(seed, false);
        let mut case = read_case(original.as_bytes()).unwrap();
        let (mut edited, mut has_moved) = (Vec::new(), false);
        for _ in 0..rng.random_range(1..4) {
            let key = *["id", "title", "tags"].choose(&mut rng).unwrap();
            let mut steps = case.get("steps").unwrap().items().to_vec();
            let (at, to) = (rng.random_range(0..steps.len()), rng.random_range(0..steps.len()));
            let mut touch = |node: Option<&Node>, is_step| {
                edited.extend(node.filter(|node| node.line > 0).map(|node| lines_of(&original, node.line, is_step)));
            };
            match rng.random_range(0..6) {
                0 => touch(case.remove(key).as_ref(), false),
                1 => {
                    touch(case.get(key), false);
                    case.set(key, Node::text(random_text(&mut rng)));
                }
                2 => {
                    let is_block_map =
                        original.lines().nth(steps[at].line.max(1) as usize - 1).unwrap().contains("fill:");
                    touch(if is_block_map { steps[at].get("expected") } else { Some(&steps[at]) }, !is_block_map);
                    steps[at].set("expected", Node::text(random_text(&mut rng)));
                }
                3 if steps.len() > 1 => touch(Some(&steps.remove(at)), true),
                4 => steps.insert(to, Node::from_json(&serde_json::json!({"press": random_text(&mut rng)}))),
                _ => {
                    steps.swap(at, to);
                    has_moved = true;
                }
            }
            case.set("steps", Node::list(steps));
        }
        let saved = save(&original, &case, seed);

        let mut left: Vec<&str> = saved.lines().collect();
        for (at, line) in original.lines().enumerate() {
            if line.is_empty() || edited.iter().any(|range| range.contains(&at)) {
                continue;
            }
            let found = left.iter().position(|other| *other == line);
            let found = found.unwrap_or_else(|| panic!("seed {seed}: lost `{line}`\n{original}\n=== saved\n{saved}"));
            left.drain(if has_moved { found } else { 0 }..=found);
        }
        assert!(!original.contains('\r') || !saved.replace("\r\n", "").contains('\n'), "seed {seed}");
    }
}

#[test]
fn another_reader_agrees_with_what_is_written() {
    for seed in 0..SEEDS {
        let mut document = Node::empty_map();
        document.set("data", random_node(&mut StdRng::seed_from_u64(seed), 3));
        let text = write(&document);
        assert_eq!(read(text.as_bytes()).as_ref(), Ok(&document), "{text}");
        assert_eq!(serde_yaml::from_str::<serde_json::Value>(&text).unwrap(), document.to_json(), "{text}");
    }
}

#[test]
fn files_with_typos_are_edited_or_refused_but_never_corrupted() {
    let (mut edits, mut refusals) = (0, 0);
    for seed in 0..SEEDS * 2 {
        let mut rng = StdRng::seed_from_u64(!seed);
        let mut text = Typist::case(seed, true);
        for _ in 0..rng.random_range(1..4) {
            let start = text.floor_char_boundary(rng.random_range(0..text.len()));
            let end = text.ceil_char_boundary(start + rng.random_range(0..3));
            text.replace_range(start..end, FRAGMENTS.choose(&mut rng).unwrap());
        }
        let Ok(mut intended) = read_case(text.as_bytes()) else { continue };
        mutate(&mut intended, &mut rng, true);
        settle_types(&mut intended);
        edits += 1;
        match edit(text.as_bytes(), &intended) {
            Ok(saved) => assert_eq!(read_case(&saved).unwrap().to_json(), intended.to_json(), "seed {seed}"),
            Err(_) => refusals += 1,
        }
    }
    assert!(refusals * 20 < edits, "{refusals} of {edits} edits were refused");
}

#[test]
fn a_key_too_long_to_stand_before_its_colon_is_written_and_added() {
    let key = "k".repeat(1500);
    let intended = Node::from_json(&serde_json::json!({"a": {&key: 1}, "b": [{&key: [2], "c": 3}], &key: "d"}));
    assert_eq!(read(write(&intended).as_bytes()).unwrap().to_json(), intended.to_json());
    assert_eq!(read(&edit(b"a: {}\n", &intended).unwrap()).unwrap().to_json(), intended.to_json());
}
