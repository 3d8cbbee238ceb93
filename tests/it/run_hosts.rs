//! On the server, a case uses only its environment's hosts.

use casebook::run::{CaseResult, Confinement, Outcome, Plan, PlanOptions, Settings};

use crate::support::pages::{Pages, execute, outcomes};
use crate::support::{TempProject, path};

const SECRET: &str = "Xyzzy-42";

/// Runs each case under an environment, with `own` as Casebook's address.
fn run(environment: &str, own: &Pages, cases: &[String]) -> Vec<CaseResult> {
    let project = TempProject::with(&[("_site/index.html", "Served")]);
    if !environment.is_empty() {
        project.write("casebook.yaml", format!("default_environment: qa\nenvironments:\n  qa: {{{environment}}}"));
    }
    let files: Vec<_> = (0..cases.len()).map(|at| path(&format!("{at}.yaml"))).collect();
    files.iter().zip(cases).for_each(|(file, case)| project.write(file.as_str(), case));
    let settings = Settings {
        secrets: [("PIN".to_owned(), SECRET.to_owned())].into_iter().collect(),
        jobs: 3,
        confinement: Some(Confinement { own: vec![own.url.parse().unwrap()] }),
        ..Settings::default()
    };
    execute(Plan::prepare(&project.open(), &files, &PlanOptions::default()).unwrap(), settings, |_, _| {})
}

#[track_caller]
fn assert_refused(case: &CaseResult, steps: &str, words: &str) {
    let told = case.message.contains(words) && case.message.contains("Settings → Environments");
    assert!(outcomes(case) == steps && told, "{case:#?}");
}

#[test]
fn no_way_of_leaving_the_environments_hosts_sends_a_request() {
    let (own, stranger, listed) = (Pages::serve(&[]), Pages::serve(&[]), Pages::serve(&[("/", "Listed")]));
    let away = format!("{}/log/away", stranger.url);
    let page = format!(
        "<a href={away}>Link</a> <a href='/?delay=700&to={away}'>Redirect</a> <a href={away} target=_blank>Tab</a>
        <form method=post action={away}><button>Post</button></form> <a href='/?to={}'>Allowed</a>
        <button onclick=\"window.open('/?delay=700&to={away}')\">Pop-up</button>
        <button onclick=\"fetch('/?delay=100').then(() => location = '{away}')\">Late</button>",
        listed.url
    );
    let app = Pages::serve(&[("/", &page)]);
    let mut cases = ["Link", "Redirect", "Tab", "Post", "Pop-up"]
        .map(|label| format!("steps: [open: /, click: {label}, expect_text: Link]"))
        .to_vec();
    cases.extend([
        "steps: [click: Late]".into(),
        format!("steps: [open: '/?to={away}']"),
        format!("base_url: {away}\nsteps: [expect_text: Nothing here]"),
        "steps: [click: Allowed, expect_text: Listed]".into(),
    ]);
    let cases = run(&format!("base_url: '{}', hosts: ['{}']", app.url, listed.url), &own, &cases);

    cases[..5].iter().for_each(|case| assert_refused(case, "passed blocked skipped", &stranger.url));
    cases[5..8].iter().for_each(|case| assert_refused(case, "blocked", &stranger.url));
    assert_eq!(cases[8].verdict, Outcome::Passed, "{:#?}", cases[8]);
    assert_eq!(stranger.log(), [""; 0]);
}

#[test]
fn only_the_environment_names_hosts() {
    let (own, app) = (Pages::serve(&[]), Pages::serve(&[]));
    let elsewhere = format!("variables: {{host: '{0}'}}\nsteps: [open: '{0}/log/x']", app.url);
    assert_refused(&run("", &own, std::slice::from_ref(&elsewhere))[0], "blocked", &app.url);

    let environment = "site: _site, hosts: ['${host}'], variables: {host: sso.test}";
    let cases = run(environment, &own, &[elsewhere, "steps: [expect_text: Served]".into()]);
    assert_refused(&cases[0], "blocked", &app.url);
    assert_eq!((cases[1].verdict, app.log().len()), (Outcome::Passed, 0), "{cases:#?}");
}

#[test]
fn a_page_may_load_from_other_hosts_but_they_get_no_secret() {
    let (own, other) = (
        Pages::serve(&[]),
        Pages::serve(&[
            ("/a.js", "say('Scripted')"),
            ("/", "<input placeholder=Card oninput=\"fetch('/log/' + value)\">"),
        ]),
    );
    let url = other.url.replace("127.0.0.1", "localhost");
    let page = format!(
        "<script src={url}/a.js></script><iframe src={url}></iframe><input placeholder=Pin>
        <input placeholder=Search oninput=\"document.querySelector('iframe').src = '{url}/log/' + value\">"
    );
    let app = Pages::serve(&[("/", &page)]);
    let cases = [
        "steps: [expect_text: Scripted, {fill: Pin, value: '${secrets.PIN}'}, {fill: Card, value: plain}, {fill: Card, value: 'a${secrets.PIN}'}]",
        "steps: [{fill: Search, value: '${secrets.PIN}'}]",
    ];
    let cases = run(&format!("base_url: '{}'", app.url), &own, &cases.map(String::from));

    assert_refused(&cases[0], "passed passed passed blocked", &url);
    assert_refused(&cases[1], "blocked", &url);
    assert!(other.log().iter().all(|path| path == "plain"), "{:?}", other.log());
}

#[test]
fn casebooks_own_address_gets_no_request_of_any_kind_even_if_it_is_listed() {
    let own = Pages::serve(&[]);
    let alias = own.url.replace("127.0.0.1", "localhost");
    let requests = [
        format!("fetch('{}/log/fetch')", own.url),
        format!("new Image().src = '{alias}/log/image'"),
        format!("new WebSocket('{}/log/socket')", own.url.replace("http", "ws")),
        format!("new Worker(window.URL.createObjectURL(new Blob([`fetch('{alias}/log/worker')`])))"),
    ];
    let page: String =
        requests.iter().zip(0..).map(|(code, at)| format!("<button onclick=\"{code}\">B{at}</button>")).collect();
    let app = Pages::serve(&[("/", &page)]);
    let mut cases: Vec<_> =
        (0..requests.len()).map(|at| format!("steps: [click: B{at}, expect_text: Never]")).collect();
    cases.extend([format!("steps: [open: '{alias}/log/open']"), format!("steps: [open: '/?to={}/log/to']", own.url)]);

    for case in run(&format!("base_url: '{}', hosts: ['{}', '{alias}']", app.url, own.url), &own, &cases) {
        assert!(case.verdict == Outcome::Blocked && case.message.contains("Casebook's own address"), "{case:#?}");
    }
    assert_eq!(own.log(), [""; 0]);
}
