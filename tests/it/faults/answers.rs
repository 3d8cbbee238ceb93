//! What an outside server or git answers is read only up to a limit, and within a cap on memory.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use casebook::model::{Model, Settings};
use casebook::probe::json::Document;
use casebook::probe::json_search;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json_path::JsonPath;

use super::limits::{assert_names, run_capped};
use crate::support::TempProject;
use crate::support::pages::Pages;

/// The address of a server whose answers state no length, and end only after 64 MiB.
fn flooding(status: u16) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).read_line(&mut String::new()).unwrap();
            write!(stream, "HTTP/1.1 {status} Much\r\nContent-Type: application/json\r\n\r\n").unwrap();
            let _ = (0..1024).try_for_each(|_| stream.write_all(&[b' '; 64 << 10]));
        }
    });
    url
}

#[tokio::test]
async fn a_models_answer_or_refusal_is_read_up_to_a_limit() {
    for (name, status) in [("openai::a", 200), ("anthropic::a", 500)] {
        let model = Model::new(Settings { name: name.into(), url: flooding(status), ..Settings::default() }).unwrap();
        assert_names(&model.ask("Be brief.", "Well?").await.unwrap_err().to_string(), "4 MiB");
    }
}

#[test]
fn a_grids_answer_is_read_up_to_a_limit() {
    let url = flooding(200);
    let project = TempProject::with(&[("a.yaml", &format!("steps: [open: '{url}', click: A]"))]);
    let ended = project.casebook(&["run", "--grid", &url]);
    assert_names(&(ended.stdout + &ended.stderr), "16 MiB");
}

#[test]
fn a_dense_answer_is_parsed_only_as_far_as_a_path_needs() {
    let (all, some) = ("0,".repeat(2_100_000), "[0],".repeat(10_000));
    let pages = Pages::serve(&[("/a.js", &format!(r#"{{"all": [{all}7], "some": [{some}[7]], "n": 1.50}}"#))]);
    let project = TempProject::with(&[]);
    let run = |expect: &str| {
        project.write("a.yaml", format!("steps: [{{http: 'GET {}/a.js', expect: {{{expect}}}}}]", pages.url));
        run_capped(&project, "a.yaml", 192)
    };
    let (code, told) = run("$.n: 1.50, '$.some[?@[0] > 0][0]': [7]");
    assert_eq!(code, Some(0), "{told}");
    let (code, told) = run("$..gone: {exists: false}");
    assert_eq!(code, Some(1), "{told}");
    assert_names(&told, "2,000,000 values");
}

fn json() -> impl Strategy<Value = String> {
    let scalar = r#"null|true|[0-2]|1\.50|123456789012345678901234567890|"[ab$,]?""#;
    scalar.prop_recursive(3, 24, 4, |value| {
        let entry = (r#"a|b|0|\\u0061"#, value.clone()).prop_map(|(key, value)| format!("\"{key}\": {value}"));
        prop_oneof![
            prop::collection::vec(value, 0..4).prop_map(|items| format!("[ {}]", items.join(" ,"))),
            prop::collection::vec(entry, 0..4).prop_map(|entries| format!("{{{} }}", entries.join(","))),
        ]
    })
}

const PATH: &str = concat!(
    r#"\$((\.[ab*]|\.\.[a*]| ?\[(0|1|-1|\*|1:|'[a0]'|"b"|'\\u0061'|1,0|\*,0"#,
    r#"|\?@|\?@\.a|\?@>0|\?@>0,0|\?@==\$\[0\]|\?@=='\$')\])){0,3}"#
);

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_search_in_parts_finds_what_one_of_the_whole_does(text in json(), path in PATH) {
        let whole = Document::parse(&text).unwrap();
        let expected: Vec<_> = whole.find(&JsonPath::parse(&path).unwrap()).into_iter().cloned().collect();
        prop_assert_eq!(json_search::find(&text, &path), Ok(expected));
    }
}
