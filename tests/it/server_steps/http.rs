use casebook::browser::Supply;
use casebook::run::Outcome::{Blocked, Failed, Inconclusive, Passed, Warning};
use casebook::run::{Classification, Confinement, Plan, PlanOptions, Runner, Settings};

use super::{project_in, tell};
use crate::support::echo::Echo;
use crate::support::nginx::free_port;
use crate::support::pages::{Pages, execute};
use crate::support::path;

#[test]
fn an_answer_is_checked_as_typed_and_remembered() {
    let api = Echo::serve();
    let numbers = r#"GET /?text={"price":10.50,"id":12345678901234567890123,"code":"00005","v":"1.1","none":null}"#;
    let cases = tell(
        &project_in(&format!("base_url: '{}'", api.url)),
        &[
            (
                r#"{http: 'post /a?status=201', json: {n: 7, code: 00005, name: 'A "b"', items: [{id: 1}, {id: 2}]},
                    headers: {X-Team: QA}, remember: {n: $.json.n, name: $.json.name, kind: headers.Content-Type},
                    expect: {status: 201, $.method: POST, "$.headers['x-team']": QA, '$.json.items[*].id': [1, 2]}},
                   {http: 'PUT /b/${n}', json: {name: '${name}'}, expect: {status: 2xx, $.path: /b/7, $.json: {name: 'A "b"'}}},
                   {compare: '${kind}', equals: application/json}"#,
                Passed,
                "",
            ),
            (
                &format!(
                    "{{http: '{numbers}', expect: {{$.price: 10.5, $.code: 00005, $.none: null, $.gone: {{exists: false}}}},
                      remember: {{id: $.id, price: $.price}}}}, {{compare: '${{id}} ${{price}}', equals: 12345678901234567890123 10.50}}"
                ),
                Passed,
                "",
            ),
            (
                r#"{set: id, value: 2}, {http: POST /, json: '[{"id": ${id}, "a": "b"}]', expect: {'$.json[?@.id == ${id}].a': b}},
                   {http: POST /, form: {a: b&c}, expect: {$.body: a=b%26c}}, {http: POST /, body: hi, expect: {body: {contains: hi}}},
                   {http: 'GET /?status=404', expect: {status: [404, 410]}}"#,
                Passed,
                "",
            ),
            (&format!("{{http: '{numbers}', expect: {{$.v: 1.10}}}}"), Failed, "“1.1”"),
            (&format!("{{http: '{numbers}', expect: {{$.code: 5, $.gone: null}}}}"), Failed, "$.gone"),
            ("{http: 'GET /?status=500&text=Out of stock', expect: {body: Out of stock}}", Failed, "500"),
            ("{http: GET /, expect: {status: 201}, continue_on_error: true}", Failed, "201"),
            ("{http: 'GET /?status=404', continue_on_error: true}, http: GET /", Warning, "404"),
            ("{http: 'GET /?text=<p>', expect: {$.error: {exists: false}}}", Failed, "not JSON"),
            ("{http: GET /, expect: {'$.json[*].id': 1}}", Failed, "nothing"),
            ("{http: GET /, remember: {id: $.id}}, http: 'GET /${id}'", Failed, "remember"),
            ("{http: GET /, expected: The order is created}", Inconclusive, "Nothing could judge"),
            ("{http: GET /, expect: {status: 200}, expected: The order is created}", Passed, ""),
            ("{http: 'GET /?delay=60000', timeout: 200ms}", Failed, "within 200ms"),
            ("{http: 'GET /?size=17000000', timeout: 60s}", Blocked, "larger than 16 MiB"),
            (r#"{http: GET /, headers: {A: "b\r\nC: d"}}"#, Blocked, "header `A`"),
            (&format!("http: GET http://127.0.0.1:{}/", free_port()), Blocked, "could not be reached"),
            ("http: GET file:///etc/hostname", Blocked, "not a web address"),
        ],
    );
    assert_eq!(cases[4].steps[0].checks.iter().filter(|check| !check.passed).count(), 2);
}

#[test]
fn cases_share_connections_but_not_cookies_and_another_host_gets_no_credentials() {
    let (api, other) = (Echo::serve(), Echo::serve());
    let away = other.url.replace("127.0.0.1", "localhost");
    tell(
        &project_in(&format!("base_url: '{}'", api.url)),
        &[
            (
                "{http: 'POST /?cookie=a=1&to=/home', body: x, expect: {$.method: GET, $.path: /home, $.headers.cookie: a=1}}",
                Passed,
                "",
            ),
            ("{http: GET /, expect: {$.headers.cookie: {exists: false}}}", Passed, ""),
            ("{http: 'POST /?status=307&to=/b', body: x, expect: {$.method: POST, $.body: x}}", Passed, ""),
            ("{http: 'GET /?to=/b', expect: {status: 302, headers.location: /b}}", Passed, ""),
            (
                &format!(
                    "{{http: 'GET /?cookie=a=1&to={away}', headers: {{Authorization: Bearer abc, X-Key: k}},
                       expect: {{$.headers: {{length: 3}}}}}}"
                ),
                Passed,
                "",
            ),
            ("http: 'GET /?to='", Failed, "redirected more than 10 times"),
        ],
    );
    assert!(api.connections() < 4 && api.requests() > 15 && other.requests() == 1);
}

#[test]
fn only_a_request_that_changes_nothing_is_polled() {
    let (read, changed) = (Echo::serve(), Echo::serve());
    let step = |method, api: &Echo| format!("{{http: '{method} {}', expect: {{status: 201}}, poll: 5ms}}", api.url);
    let (get, post) = (step("GET", &read), step("POST", &changed));
    let project = project_in("");
    let cases = tell(&project, &[(&get, Failed, "performance_timeout")]);
    project.write("0.yaml", format!("steps: [{post}]"));
    assert!(project.casebook(&["run"]).stderr.contains("would be done again"));
    assert_eq!(cases[0].steps[0].classification, Some(Classification::PerformanceTimeout));
    assert!(read.requests() >= 5 && changed.requests() == 0);
}

#[test]
fn requests_and_the_page_share_cookies() {
    let (api, pages) =
        (Echo::serve(), Pages::serve(&[("/", "<script>say(document.cookie); document.cookie = 'page=2'</script>")]));
    let case = pages.run(&format!(
        "http: 'GET {0}/?cookie=early=1', expect_text: early=1,
         {{http: 'GET {0}/?cookie=late=3', expect: {{$.headers.cookie: {{one_of: [early=1; page=2, page=2; early=1]}}}}}}, open: /, expect_text: late=3",
        api.url
    ));
    assert_eq!((case.verdict, case.runner), (Passed, Some(Runner::Browser)), "{case:#?}");
}

#[test]
fn on_the_server_no_hop_leaves_the_environments_hosts() {
    let [api, stranger, own, grid] = [(); 4].map(|()| Echo::serve());
    let alias = own.url.replace("127.0.0.1", "localhost");
    let project = project_in(&format!("base_url: '{}', hosts: ['{}', '{alias}', '{}']", api.url, own.url, grid.url));
    let stories = [
        (stranger.url.clone(), "not one of this environment's hosts"),
        (format!("/?to={}", stranger.url), "not one of this environment's hosts"),
        (format!("/?to={}", own.url), "Casebook's own address"),
        (format!("/?to={}/session", grid.url), "no case may use"),
        (alias, "Casebook's own address"),
        ("/?to=/home".to_owned(), ""),
    ];
    let files: Vec<_> = (0..stories.len()).map(|at| path(&format!("{at}.yaml"))).collect();
    for (file, (address, _)) in files.iter().zip(&stories) {
        project.write(file.as_str(), format!("steps: [http: 'GET {address}']"));
    }
    let confinement = Some(Confinement { own: vec![own.url.parse().unwrap()] });
    let supply = Supply { grid: grid.url.parse().ok(), is_headed: false };
    let plan = Plan::prepare(&project.open(), &files, &PlanOptions::default()).unwrap();
    for (case, (_, words)) in
        execute(plan, Settings { confinement, supply, ..Settings::default() }, |_, _| {}).iter().zip(stories)
    {
        let verdict = if words.is_empty() { Passed } else { Blocked };
        assert!(case.verdict == verdict && case.message.contains(words), "{case:#?}");
    }
    assert_eq!((stranger.requests(), own.requests(), grid.requests()), (0, 0, 0));
}
