//! Casebook behind a proxy, from the examples in `deploy/`.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use base64::prelude::*;
use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::json;
use tempfile::TempDir;

use crate::support::TempProject;
use crate::support::nginx::EXAMPLE;
use crate::support::site::{Answer, Api, PASSWORD, Server, TestSite, with_input};
use crate::support::smtp::{SENDER, Smtp};
use crate::support::visitor::Visitor;

const CASE: (&str, &str) = ("shop/100% a+b.yaml", "title: First\n");
const HEADER: &str = "X-Forwarded-User";
const UNIT: &str = include_str!("../../deploy/casebook.service");

#[tokio::test]
async fn under_a_sub_path_with_tls_every_link_cookie_and_mail_stays_there() {
    let smtp = Smtp::plain();
    let site =
        TestSite::behind(EXAMPLE, TempProject::with(&[CASE]), &["--smtp-url", &smtp.url(), "--mail-from", SENDER]);
    let nginx = site.nginx.as_ref().unwrap();
    let plain = Api::new(&format!("http://127.0.0.1:{}", nginx.http_port), None);
    assert_eq!(plain.get("/qa/runs").await.header("location"), "https://intranet.example.com/qa/runs");

    let ada = Visitor::of(&site.server.url, &[]);
    assert!(ada.get("").await.header("location").ends_with("/qa/"));
    assert_eq!(ada.get("/").await.header("location"), "/qa/overview");
    assert_eq!(ada.get("/cases").await.header("location"), "/qa/login?next=/qa/cases");
    let signed_in = ada.sign_in("Ada", PASSWORD).await;
    assert_eq!(signed_in.header("location"), "/qa/cases");
    assert_eq!(signed_in.header("strict-transport-security"), "max-age=31536000");
    for cookie in signed_in.headers.get_all("set-cookie").iter().map(|cookie| cookie.to_str().unwrap()) {
        assert!(cookie.contains("; Secure") && cookie.contains("; Path=/qa;"), "{cookie}");
    }

    let case = "/shop%2F100%25%20a%2Bb.yaml";
    let pages = casebook::web::routes().into_iter().filter(|route| route.method.is_safe() && !route.path.contains('{'));
    let pages = pages.map(|route| route.path.to_owned()).filter(|path| path.len() > 1 && !path.contains("pulse"));
    for route in pages.chain([format!("/cases{case}")]) {
        let answer = ada.get(&route).await;
        let page = scraper::Html::parse_document(&answer.text);
        let elements = page.root_element().descendent_elements();
        let mut links: Vec<_> = elements.flat_map(|element| element.value().attrs()).collect();
        links.retain(|(name, _)| ["href", "src", "action"].contains(name) || name.starts_with("hx-"));
        links.extend(answer.headers.get("location").map(|to| ("location", to.to_str().unwrap())));
        for (name, link) in links.into_iter().filter(|(_, link)| link.starts_with('/')) {
            assert!(link.starts_with("/qa/"), "{route} has {name}={link}");
        }
    }

    let key = site.api("Ada");
    assert_eq!(key.upload(&format!("/api/tests{case}/attachments"), "large.bin", vec![7; 3 << 20]).await.status, 201);
    assert_eq!(key.get("/api/openapi.json").await.json()["servers"][0]["url"], site.server.url);
    key.post("/api/users", json!({"name": "Cleo", "email": "cleo@example.com", "role": "viewer"})).await.json();
    let mail = smtp.mail(1).await;
    assert_eq!(site.nobody().get(mail.link().strip_prefix(&site.server.url).unwrap()).await.status, 200);
    let log = std::fs::read_to_string(nginx.folder.path().join("access.log")).unwrap();
    assert!(log.contains("/qa/login") && !log.contains("token"), "{log}");

    let direct = Api::new(&format!("http://{}", site.server.address), None);
    for (route, status) in [("/healthz", 200), ("/qa/healthz", 200), ("/login", 404), ("/qalogin", 404)] {
        assert_eq!(direct.get(route).await.status, status, "{route}");
    }
}

#[tokio::test]
async fn the_proxy_says_who_is_asking_on_every_request() {
    let arguments = ["--auth-header", HEADER, "--trusted-proxy", "127.0.0.0/8", "--auth-role", "editor"];
    let site = TestSite::behind(
        &EXAMPLE.replace("#auth", "auth").replace("#set", "set"),
        TempProject::with(&[CASE]),
        &arguments,
    );
    std::fs::write(site.nginx.as_ref().unwrap().folder.path().join("htpasswd"), "Zoë:{PLAIN}secret\n").unwrap();
    let basic = |password: &str| format!("Basic {}", BASE64_STANDARD.encode(format!("Zoë:{password}")));
    let zoe = Visitor::of(&site.server.url, &[("Authorization", &basic("secret")), (HEADER, "Ada")]);
    assert!(zoe.get("/settings/account").await.text.contains("<b>Zoë</b><small>editor</small>"));
    assert_eq!(zoe.get("/login").await.header("location"), "/qa/cases");
    let stranger = Visitor::of(&site.server.url, &[("Authorization", &basic("wrong")), (HEADER, "Ada")]);
    assert_eq!((stranger.get("/cases").await.status, stranger.name().await), (401, None));
    assert_eq!(site.api("Ana").get("/api/account").await.json()["name"], "Ana");

    // From here on, the test itself is the proxy.
    let mut browser = Visitor::of(&format!("http://{}/qa", site.server.address), &[]);
    browser.sign_in("Ada", PASSWORD).await;
    assert_eq!(browser.name().await.unwrap(), "Ada");
    browser.headers = vec![(HEADER, "ana".into()), ("Authorization", "Bearer the-proxy's-own".into())];
    assert_eq!(browser.name().await.unwrap(), "Ana");
    let new_key = async |browser: &Visitor, token: &str| {
        let with =
            |request: reqwest::RequestBuilder| request.header("X-CSRF-Token", token).json(&json!({"name": "CI"}));
        browser.send(Method::POST, "/api/account/keys", with).await.status
    };
    let token = browser.csrf_token().await;
    assert_eq!((new_key(&browser, "").await, new_key(&browser, &token).await), (403, 201));
    browser.headers = vec![(HEADER, "Ben".into())];
    assert_eq!(new_key(&browser, &token).await, 403, "a page that Ana left open does not act as Ben");
    site.sql("UPDATE users SET disabled = true WHERE name = 'Ben'");
    assert_eq!(browser.get("/cases").await.status, 403);
    browser.headers = vec![(HEADER, "Ada".into()), (HEADER, "Ana".into())];
    assert_eq!(browser.get("/cases").await.status, 400);
    browser.headers.clear();
    assert_eq!(browser.name().await, None);
}

#[tokio::test]
async fn headers_count_only_from_listed_proxies() {
    let project = TempProject::with(&[]);
    for (arguments, fix) in [
        (&["--auth-header", HEADER][..], "add --trusted-proxy"),
        (&["--trusted-proxy", "10.0.0.1"], "needs --auth-header"),
        (&["--auth-header", HEADER, "--trusted-proxy", "0.0.0.0/0"], "trusts everyone"),
        (&["--forwarding-proxy", "nginx"], "such as 127.0.0.1"),
        (&["--public-url", "intranet:8080/qa"], "must start with http"),
        (&["--public-url", "https://intranet.example.com/qa?x"], "no user, query"),
    ] {
        let refused = project.casebook(&[&["serve"], arguments].concat());
        assert!(refused.code == 2 && refused.stderr.contains(fix), "{refused:?}");
    }
    let site = TestSite::serving(project, &["--auth-header", HEADER, "--trusted-proxy", "192.0.2.1,2001:db8::/32"]);
    let stranger = Visitor::of(&site.server.url, &[(HEADER, "Ada"), ("X-Forwarded-For", "192.0.2.1")]);
    assert_eq!(stranger.name().await, None);
    assert!(!stranger.sign_in("Ada", "a guess").await.headers.contains_key("strict-transport-security"));
    assert_eq!(site.api("Ada").get("/api/audit").await.json()["events"][0]["subject"], "Ada, from 127.0.0.1");
}

/// The unit's own command and variables, with its folders moved.
#[tokio::test]
async fn the_systemd_unit_serves_logs_no_secret_and_finishes_a_request_when_stopped() {
    let (project, root) = (TempProject::with(&[CASE]), TempDir::new().unwrap());
    // Under root, the private Postgres runs as another user.
    let runtime = TempDir::new_in("/tmp").unwrap();
    std::fs::set_permissions(&runtime, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let (data, log) = (root.path().join("data"), root.path().join("journal"));
    let unit = UNIT
        .replace("/usr/local/bin/casebook", env!("CARGO_BIN_EXE_casebook"))
        .replace("/srv/casebook/cases", project.dir().to_str().unwrap())
        .replace("/var/lib/casebook", data.to_str().unwrap())
        .replace("/run/casebook", runtime.path().to_str().unwrap())
        .replace(":8080", ":0");
    if cfg!(target_os = "linux") {
        std::fs::write(root.path().join("casebook.service"), &unit).unwrap();
        let verified =
            Command::new("systemd-analyze").arg("verify").arg(root.path().join("casebook.service")).output().unwrap();
        assert!(
            verified.status.success() && !String::from_utf8_lossy(&verified.stderr).contains("casebook.service"),
            "{verified:?}"
        );
    }
    let values = |key: &'static str| unit.lines().filter_map(move |line| line.strip_prefix(key));
    let mut serve = project.command(&values("ExecStart=").flat_map(|line| line.split(' ').skip(1)).collect::<Vec<_>>());
    serve.envs(values("Environment=").map(|pair| pair.split_once('=').unwrap())).env_remove("DATABASE_URL");
    serve.stderr(std::fs::File::create(&log).unwrap());
    let mut server = Server::start(serve);
    assert_eq!(std::fs::read_dir(&runtime).unwrap().count(), 1);

    let casebook = |arguments: &[&str]| {
        let mut command = project.command(arguments);
        command.arg("--data").arg(&data).env_remove("DATABASE_URL");
        command
    };
    let (url, token) =
        (format!("http://{}/qa", server.address), server.printed.split("token=").nth(1).unwrap()[..48].to_owned());
    let browser = Visitor::of(&url, &[("X-Forwarded-For", "192.0.2.9")]);
    assert_eq!(browser.get(&format!("/setup?token={token}")).await.status, 200);
    assert!(with_input(casebook(&["user", "add", "Ada", "--role", "admin"]), PASSWORD).status.success());
    let key =
        String::from_utf8(casebook(&["key", "create", "Ada"]).output().unwrap().stdout).unwrap().trim().to_owned();
    let login = browser.sign_in("Ada", PASSWORD).await.header("set-cookie")[20..60].to_owned();
    assert_eq!(browser.get("/runs").await.status, 200);
    let mistyped = Api::new(&url, Some(&key)).request(Method::PUT, "/api/account/password").json(&json!(PASSWORD));
    assert_eq!(Answer::of(mistyped).await.status, 400);

    let (body, mut saving) = (r#"{"id": "late"}"#, TcpStream::connect(&server.address).unwrap());
    let head =
        format!("Host: x\r\nAuthorization: Bearer {key}\r\nExpect: 100-continue\r\nContent-Length: {}", body.len());
    write!(saving, "POST /qa/api/tests HTTP/1.1\r\n{head}\r\nConnection: close\r\n\r\n").unwrap();
    saving.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    server.signal(Signal::SIGTERM);
    while TcpStream::connect(&server.address).is_ok() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    saving.write_all(body.as_bytes()).unwrap();
    assert!(std::io::read_to_string(saving).unwrap().starts_with("HTTP/1.1 201"));
    assert!(server.stop(Signal::SIGTERM).success() && project.dir().join("late.yaml").exists());

    let log = std::fs::read_to_string(log).unwrap();
    let line = log.lines().find(|line| line.contains("/qa/runs")).unwrap();
    assert!(
        ["client=192.0.2.9", "method=GET", "status=200", "user=\"Ada\""].iter().all(|part| line.contains(part)),
        "{line}"
    );
    assert!([&token, &key, &login, PASSWORD].iter().all(|secret| !log.contains(secret)), "{log}");
}
