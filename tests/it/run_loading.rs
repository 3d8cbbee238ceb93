//! Loading pages, what goes wrong in them meanwhile, and what a context can hand over.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::time::Duration;

use casebook::case::DEFAULT_TIMEOUT;
use casebook::run::{Outcome, Settings};
use serde_json::json;

use crate::support::TempProject;
use crate::support::browser::Tab;
use crate::support::pages::Pages;

/// Answers each request for the page with the next of these, and then with `Up`. An empty one hangs up.
fn unsteady_server(answers: &'static [&str]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut answers = answers.iter();
        for mut stream in listener.incoming().flatten() {
            let mut request = [0; 4096];
            if stream.read(&mut request).is_ok() && request.starts_with(b"GET / ") {
                let Some((status, body)) = answers.next().unwrap_or(&"200 Up").split_once(' ') else { continue };
                write!(stream, "HTTP/1.0 {status} X\r\ncontent-type: text/html\r\n\r\n{body}").unwrap();
            }
        }
    });
    url
}

#[test]
fn open_tries_twice_more_after_a_network_or_server_error() {
    let servers: [&[&str]; 4] = [&["503 Busy", "502 "], &[""], &["504 Down"; 3], &["500 Broken"]];
    let steps = servers.map(|answers| format!("open: '{}#/start'", unsteady_server(answers)));
    let case = Pages::serve(&[]).run(&steps.join(", "));
    let words = ["after status 503 and status 502", "after net::ERR_", "with status 504", "after status 500"];
    for (step, words) in case.steps.iter().zip(words) {
        assert!(step.outcome == Outcome::Warning && step.message.contains(words), "{case:#?}");
    }
}

#[test]
fn a_step_lists_console_errors_and_failed_requests_without_secrets() {
    let page = "<input id=pin type=password placeholder=Pin><button id=go>Go</button><script>go.onclick = async () => {
        console.log('Fine'); console.error('Bad pin', pin.value, 7); await fetch('/fine');
        await fetch('/api?status=500&pin=' + pin.value, {method: 'POST'}); setTimeout(() => say('Done'), 50); missing();
        }</script><button onclick='for (let i = 0; i < 99; i++) console.error(i)'>Flood</button>";
    let steps =
        r#"steps: [{fill: Pin, value: '${secrets.PIN}'}, {click: Go, expected: '"Done" is shown'}, click: Flood]"#;
    let secrets = [("PIN".to_owned(), "Xyzzy-42".to_owned())].into_iter().collect();
    let (pages, project) = (Pages::serve(&[("/", page)]), TempProject::with(&[("c.yaml", steps)]));
    let case = pages.run_project(&project, &["c.yaml"], Settings { secrets, ..Settings::default() }).remove(0);

    let [quiet, faulty, flooded] = &case.steps[..] else { panic!("{case:#?}") };
    assert_eq!((case.verdict, quiet.console.len(), quiet.failed_requests.len()), (Outcome::Passed, 0, 0));
    assert_eq!(faulty.failed_requests, [format!("POST {}/api?status=500&pin=•••: 500", pages.url)]);
    assert_eq!((faulty.console[0].as_str(), faulty.console.len()), ("Bad pin ••• 7", 2), "{case:#?}");
    assert!(faulty.console[1].starts_with("Uncaught (in promise) ReferenceError: missing"), "{case:#?}");
    assert_eq!(flooded.console[19..], ["19", "… and 79 more"]);
}

#[tokio::test]
async fn a_login_moves_to_another_context_with_its_cookies_and_storage() {
    let page = "<script>say(`${document.cookie}/${localStorage.user}/${sessionStorage.tab}`)</script>";
    let pages = Pages::serve(&[("/app/home", page)]);
    let url = format!("{}/app/home#/start", pages.url).parse().unwrap();
    let tab = Tab::at(&format!("{url}")).await;
    let headers = ["sid=0123456789abcdef; HttpOnly; Path=/", "lang=en", "old=1; Max-Age=0", "x=1; Domain=other.test"];
    tab.set_cookies_from(&url, &headers.map(String::from)).await.unwrap();
    tab.evaluate("localStorage.user = 'ana'; sessionStorage.tab = '2'").await;
    let login = tab.export_login().await.unwrap();
    assert_eq!((login.secret_values(), login.has_expired()), (vec!["0123456789abcdef"], false));

    let other = Tab::at(&pages.url).await;
    other.restore_login(&login, DEFAULT_TIMEOUT).await.unwrap();
    other.sees("lang=en/ana/2").await;
    let at_the_root = other.cookies_for(&pages.url.parse().unwrap()).await.unwrap();
    assert_eq!(at_the_root, [("sid".to_owned(), "0123456789abcdef".to_owned())]);

    tab.set_cookies_from(&url, &["brief=1; Max-Age=3".to_owned()]).await.unwrap();
    let brief = tab.export_login().await.unwrap();
    tokio::time::sleep(Duration::from_secs(3)).await;
    assert!(brief.has_expired());
}

#[tokio::test]
async fn a_page_is_outlined_and_its_changes_are_noticed_under_a_strict_policy() {
    let page =
        "<meta http-equiv=Content-Security-Policy content=\"script-src 'none'; require-trusted-types-for 'script'\">
        <h1>Devices</h1><p>Two <b>are</b> online</p><p hidden>Unseen</p><form><label>Name <input value=Ana></label>
        <input type=password placeholder=Pin value=1234><button disabled>Save</button></form>
        <table><tr><td>a<td>b</table><iframe src=/inner></iframe>";
    let pages = Pages::serve(&[("/", page), ("/inner", "Inner")]);
    let tab = Tab::at(&pages.url).await;
    let outline = "heading “Devices”\ntext “Two are online”\nform\n  textbox “Name” = “Ana”\n  textbox “Pin”\n  \
        button “Save” [disabled]\ntable\n  row “a | b”\ntext “Inner”";
    assert_eq!(tab.outline().await.unwrap(), outline);

    let before = tab.fingerprint().await.unwrap();
    tab.reload(DEFAULT_TIMEOUT).await.unwrap();
    assert!(!tab.wait_for_change(before, Duration::from_millis(200)).await.unwrap());
    assert_eq!(tab.evaluate("frames[0].document.body.textContent = 'Other'").await, json!("Other"));
    assert!(tab.wait_for_change(before, DEFAULT_TIMEOUT).await.unwrap());
}
