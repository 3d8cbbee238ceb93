//! One text that means something in HTML, a header, SQL, a shell, XML, a terminal and a spreadsheet stays text in each.

use std::collections::HashSet;
use std::io::{Cursor, read_to_string};

use reqwest::Method;
use scraper::{Html, Selector};
use serde_json::{Value, json};

use crate::support::TempProject;
use crate::support::site::{Answer, Api, TestSite};

const AWKWARD: &str = "=1+1\"'><x-odd a=\"b\">&amp;%_\\ ]]> $(touch odd)\r\nX-Odd: 1\x1b[31m\u{fffe}\0";
/// As much of it as a file's name can hold.
const NAME: &str = "-x '><x-odd a=b>&amp;%41 $(touch odd).yaml";

fn case() -> Value {
    let steps = json!([{"compare": AWKWARD, "equals": "other", "action": AWKWARD}]);
    let mut case =
        json!({"id": "odd", "tags": [AWKWARD], "preconditions": [AWKWARD], AWKWARD: AWKWARD, "steps": steps});
    for key in ["title", "section", "project", "priority", "type", "reference", "description"] {
        case[key] = json!(AWKWARD);
    }
    case
}

/// With a failed run of both cases.
async fn site() -> (TestSite, Api) {
    let linking = "reference: 'javascript:alert(1)'\nsteps: [wait: 1ms]";
    let site = TestSite::direct(TempProject::with(&[(NAME, linking)]), &[]);
    let ada = site.api("Ada");
    ada.post("/api/tests", case()).await.json();
    ada.upload("/api/tests/odd.yaml/attachments", NAME, "Text").await.json();
    ada.run(json!({"files": ["odd.yaml", NAME]})).await;
    (site, ada)
}

#[tokio::test]
async fn in_pages_headers_and_searches() {
    let (_site, ada) = site().await;
    let [markup, links] = ["x-odd, [href^=javascript]", "[href^='/']"].map(|it| Selector::parse(it).unwrap());
    let (mut waiting, mut seen, mut showing) = (vec!["/overview".to_owned()], HashSet::new(), 0);
    while let Some(link) = waiting.pop() {
        let (path, query) = link.split_once('?').unwrap_or((&link, ""));
        let names: Vec<&str> = query.split('&').filter_map(|pair| pair.split('=').next()).collect();
        if path.starts_with("/static/") || !seen.insert(format!("{path}?{}", names.join("&"))) {
            continue;
        }
        let searched = Answer::of(ada.request(Method::GET, path).query(&[("q", AWKWARD)])).await;
        for answer in [ada.get(&link).await, searched] {
            assert!(answer.status < 500 && !answer.headers.contains_key("x-odd"), "{link}: {answer:?}");
            let media = answer.headers.get("content-type").map_or("", |it| it.to_str().unwrap());
            if media.starts_with("text/html") || path.ends_with(".html") {
                let page = Html::parse_document(&answer.text);
                assert!(page.select(&markup).next().is_none(), "{link}");
                showing += usize::from(page.root_element().text().any(|text| text.contains("<x-odd")));
                waiting.extend(page.select(&links).filter_map(|it| it.attr("href")).map(str::to_owned));
            }
        }
    }
    assert!(showing > 10, "only {showing} of {} pages show the text", seen.len());

    for (query, count) in [("A_a", 0), ("A%25a", 0), ("%5C", 0), ("Ada+as", 1)] {
        let found = ada.get(&format!("/api/audit?q={query}")).await.json();
        assert_eq!(found["events"].as_array().unwrap().len(), count, "{query}");
    }
}

#[tokio::test]
async fn in_spreadsheets_and_xml() {
    let (_site, ada) = site().await;
    let export = async |format: &str| {
        let request = ada.request(Method::POST, "/api/export").json(&json!({"files": ["odd.yaml"], "format": format}));
        request.send().await.unwrap().bytes().await.unwrap()
    };
    let table = export("csv").await;
    let rows: Vec<_> = csv::Reader::from_reader(&table[..]).into_records().map(Result::unwrap).collect();
    assert!(rows[0][1].starts_with("'=1+1") && rows[0].iter().all(|cell| !cell.starts_with('=')), "{rows:?}");

    let mut workbook = zip::ZipArchive::new(Cursor::new(export("xlsx").await)).unwrap();
    let sheet = read_to_string(workbook.by_name("xl/worksheets/sheet1.xml").unwrap()).unwrap();
    let suite = String::from_utf8(export("xml").await.into()).unwrap();
    for xml in [sheet, suite, ada.get("/api/runs/1/report.xml").await.text] {
        let document = roxmltree::Document::parse(&xml).unwrap();
        assert!(document.descendants().all(|node| !matches!(node.tag_name().name(), "f" | "x-odd")), "{xml}");
        assert!(document.descendants().filter_map(|node| node.text()).any(|text| text.contains("=1+1")), "{xml}");
    }
}

#[test]
fn in_a_terminal_and_for_a_script() {
    let mut case = case();
    case["steps"] = json!([{"script": "keep", "with": {"text": AWKWARD}}]);
    let project = TempProject::with(&[("a.json", &case.to_string())]);
    project.script("keep", "cat >_given");
    for command in ["list", "run"] {
        let told = project.casebook(&[command]).stdout;
        assert!(told.contains("=1+1") && !told.contains(['\x1b', '\r', '\0']) && !told.contains("\nX-Odd"), "{told}");
    }
    assert_eq!(project.read("_given").parse::<Value>().unwrap(), json!({"text": AWKWARD}));
    assert!(!project.dir().join("odd").exists());
}

#[tokio::test]
async fn a_message_shows_what_is_between_backticks_as_code_and_never_as_markup() {
    let site = TestSite::serving(TempProject::with(&[("a.yaml", "title: A `title`\nsteps: [<i>clik</i>: Save]")]), &[]);
    let tab = site.browser("Ana", "/cases/a.yaml").await;
    tab.sees("there is no verb <i>clik</i>").await;
    tab.sees("A `title`").await;
    let api = site.api("Ana");
    let page = api.get("/cases/a.yaml").await.text;
    assert!(page.contains("no verb <code>&#60;i&#62;clik&#60;/i&#62;</code>"), "{page}");
    let start = || api.request(reqwest::Method::POST, "/api/runs").json(&json!({"files": ["a.yaml"], "env": "<b>"}));
    let for_page = Answer::of(start().header("HX-Request", "true")).await.text;
    assert!(for_page.contains("<code>&#60;b&#62;</code>"), "{for_page}");
    let for_program = Answer::of(start()).await.text;
    assert!(for_program.contains("`<b>`") && !for_program.contains("<code>"), "{for_program}");
    site.project.write("b.yaml", "steps: [{compare: 'a `b`', equals: c}]");
    crate::support::site::eventually(async || api.files("").await.len() == 2).await;
    let run = api.run(json!({"files": ["b.yaml"]})).await;
    let page = api.get(&format!("/runs/{}", run["id"])).await.text;
    assert!(page.contains("Not as expected: “a `b`”") && !page.contains("<code>b"), "{page}");
}
