use casebook::app::Role;
use casebook::web::{Access, routes};
use reqwest::Method;
use serde_json::json;

use crate::support::site::{Answer, PASSWORD, PEOPLE, TestSite};

const CASE: (&str, &str) = ("a.yaml", "title: First\n");

/// A route cannot be listed without a role. To be open to all, it must also be named here.
const OPEN_TO_ALL: &[&str] = &[
    "",
    "/",
    "/healthz",
    "/static/{edition}/{name:.+}",
    "/login",
    "/setup",
    "/forgot",
    "/password",
    "/api/openapi.json",
    "/api/password",
    "/api/password/forgot",
];
const VIEWERS_MAY_POST: &[&str] =
    &["/logout", "/mcp", "/list/export", "/api/export", "/settings/account/", "/api/account/"];

#[tokio::test]
async fn every_route_keeps_to_its_role() {
    let site = TestSite::with(&[CASE]);
    for route in routes() {
        let mut path = route.path.replace("{file}", "none.yaml");
        while let (Some(start), Some(end)) = (path.find('{'), path.find('}')) {
            path.replace_range(start..=end, "99");
        }
        let ask = async |api: crate::support::site::Api| {
            // The parameter keeps the routes that delete everything from doing so.
            Answer::of(
                api.request(route.method.as_str().parse().unwrap(), &format!("{path}?section="))
                    .header("HX-Request", "true"),
            )
            .await
            .status
        };
        let Access::Role(needed) = route.access else {
            assert!(OPEN_TO_ALL.contains(&route.path), "{} {path} has no role", route.method);
            for api in PEOPLE.map(|(name, _)| site.api(name)).into_iter().chain([site.nobody()]) {
                assert!(ask(api).await < 500, "{} {path}", route.method);
            }
            continue;
        };
        assert_eq!(ask(site.nobody()).await, 401, "{} {path}", route.method);
        for (name, role) in PEOPLE {
            let status = ask(site.api(name)).await;
            assert_eq!(status == 403, role < needed, "{name}: {} {path} gave {status}", route.method);
            assert!(status < 500 && status != 401, "{name}: {} {path} gave {status}", route.method);
        }
        let is_for_viewers = VIEWERS_MAY_POST.iter().any(|start| route.path.starts_with(start));
        assert!(
            route.method.is_safe() || needed > Role::Viewer || is_for_viewers,
            "a viewer may {} {path}",
            route.method
        );
    }
    assert_eq!(site.project.read("a.yaml"), CASE.1);
}

#[tokio::test]
async fn a_cookie_alone_changes_nothing_and_signing_out_ends_it() {
    let site = TestSite::with(&[CASE]);
    let nobody = site.nobody();
    let sign_in = |password| {
        nobody.request(Method::POST, "/login").form(&[
            ("username", "ana"),
            ("password", password),
            ("next", "//elsewhere.example/"),
        ])
    };
    assert_eq!(Answer::of(sign_in("wrong")).await.status, 401);
    assert_eq!(Answer::of(sign_in(PASSWORD).header("Origin", "http://elsewhere.example")).await.status, 403);
    let signed_in = Answer::of(sign_in(PASSWORD)).await;
    assert_eq!(signed_in.header("location"), "/cases");
    let (cookie, flags) = signed_in.header("set-cookie").split_once(';').unwrap();
    assert!(flags.contains("HttpOnly") && flags.contains("SameSite=Lax"));

    let with_cookie = |method, route| nobody.request(method, route).header("Cookie", cookie);
    assert_eq!(Answer::of(with_cookie(Method::DELETE, "/api/tests/a.yaml")).await.status, 403);
    assert_eq!(
        Answer::of(with_cookie(Method::DELETE, "/cases/a.yaml").header("X-CSRF-Token", "guess")).await.status,
        403
    );
    assert_eq!(site.project.read("a.yaml"), CASE.1);

    let page = Answer::of(with_cookie(Method::GET, "/cases")).await;
    assert!(page.header("content-security-policy").contains("script-src 'self'"));
    let page = scraper::Html::parse_document(&page.text);
    let token = page.select(&"body".try_into().unwrap()).next().unwrap().attr("data-csrf").unwrap();
    assert_eq!(Answer::of(with_cookie(Method::POST, "/logout").header("X-CSRF-Token", token)).await.status, 204);
    assert_eq!(Answer::of(with_cookie(Method::GET, "/api/tests")).await.status, 401);
    assert_eq!(nobody.get("/runs?before=3").await.header("location"), "/login?next=/runs%3Fbefore%3D3");
}

#[tokio::test]
async fn a_viewer_never_sees_a_password_that_a_file_holds() {
    let secret = "hunter-2-secret";
    let file = format!(
        "# was {secret}\ncredentials: {{username: qa, password: {secret}}}\nsteps:\n  - fill: Your password\n    value: {secret}\n"
    );
    let site =
        TestSite::with(&[("a.yaml", &file), ("broken.yaml", &format!("credentials:\n  password: {secret}\n oops: ["))]);
    site.api("Ana").edit("a.yaml", |case| case["credentials"]["password"] = json!("another-secret")).await.json();
    site.api("Ana").edit("a.yaml", |case| case["credentials"]["password"] = json!(secret)).await.json();
    assert!(site.api("Ana").get("/cases/a.yaml?tab=source").await.text.contains(secret));
    for route in [
        "/cases/a.yaml",
        "/cases/a.yaml?tab=source",
        "/cases/broken.yaml",
        "/cases/a.yaml/yaml",
        "/cases/a.yaml/history/1",
        "/api/tests/a.yaml",
        "/api/tests/a.yaml/history",
        "/api/tests/a.yaml/history/2",
        "/api/tests",
    ] {
        let answer = site.api("Vic").get(route).await;
        assert!(
            answer.status == 200 && !answer.text.contains(secret) && !answer.text.contains("another-secret"),
            "{route}: {answer:?}"
        );
    }
    assert!(site.api("Vic").files(&format!("steps=true&q={secret}")).await.is_empty());
}

#[tokio::test]
async fn nothing_but_cases_can_be_reached() {
    let outside = tempfile::tempdir().unwrap();
    std::fs::write(outside.path().join("x.yaml"), "title: Outside\n").unwrap();
    let config = "environments:\n  demo:\n    site: web\n";
    let site =
        TestSite::with(&[CASE, ("casebook.yaml", config), ("web/index.html", "hi"), ("_scripts/x.yaml", "a: 1")]);
    std::os::unix::fs::symlink(outside.path().join("x.yaml"), site.project.dir().join("link.yaml")).unwrap();
    std::os::unix::fs::symlink(outside.path(), site.project.dir().join("door")).unwrap();
    let ana = site.api("Ana");
    let escape = format!("..%2F{}%2Fx.yaml", outside.path().file_name().unwrap().to_str().unwrap());
    for file in ["link.yaml", "door/x.yaml", &escape, "casebook.yaml", "_scripts%2Fx.yaml"] {
        assert_eq!(ana.get(&format!("/api/tests/{file}")).await.status, 404, "{file}");
        assert_eq!(ana.put(&format!("/api/tests/{file}"), "*", &json!({"title": "In"})).await.status, 404, "{file}");
    }
    for (query, status) in [
        ("folder=door", 400),
        ("folder=..", 400),
        ("folder=web", 403),
        ("folder=_scripts", 403),
        ("file=casebook", 403),
    ] {
        assert_eq!(ana.post(&format!("/api/tests?{query}"), json!({"id": "new"})).await.status, status, "{query}");
    }
    assert_eq!(ana.post("/api/tests/a.yaml/move", json!({"to": "web/a.yaml"})).await.status, 403);
    assert_eq!(std::fs::read_dir(outside.path()).unwrap().count(), 1);
    assert_eq!(site.project.read("casebook.yaml"), config);
}
