//! The forms for the ACS, databases, logs and MCP servers.

use casebook::app::ConnectionKind;
use casebook::browser::Target;
use casebook::project::{Config, Revision};
use reqwest::Method;

use crate::support::site::{Answer, TestSite, eventually};

const CONFIG: &str = "\
# Ours.
environments:
  lab:
    acs:
      cwmp_url: http://acs.example.com/   # the old one
      x-owner: ops
    logs:
      app: /var/log/app.log
";

async fn post(site: &TestSite, route: &str, inputs: &[(&str, &str)]) -> Answer {
    let revision = Revision::of(site.project.read("casebook.yaml").as_bytes()).to_string();
    let mut form = url::form_urlencoded::Serializer::new(String::new());
    form.extend_pairs([("revision", revision.as_str()), ("environment", "lab")]).extend_pairs(inputs);
    Answer::of(site.api("Ada").request(Method::POST, route).body(form.finish())).await
}

#[tokio::test]
async fn an_admin_adds_a_database_whose_password_stays_out_of_the_file() {
    let site = TestSite::with(&[("casebook.yaml", CONFIG), ("q.yaml", "steps:\n  - db_query: SELECT 1\n")]);
    let is_blocked = async || site.api("Vic").get("/api/tests").await.json()["tests"][0]["blocked"] == true;
    assert!(is_blocked().await);
    let tab = site.browser("Ada", "/settings/connections").await;
    let new = |label: &str| Target::from(label).within("css=details[open]");
    tab.click("New database").await;
    tab.fill(new("Name"), "shop").await;
    tab.fill(new("Address"), "postgres://qa:s3cret@db.example.com/shop").await;
    tab.click("Add database").await;
    tab.sees("“Address” holds a password.").await;
    tab.fill(new("Address"), "postgres://qa@db.example.com/shop").await;
    tab.fill(new("Password"), "s3cret").await;
    tab.tick("Steps may change data").await;
    tab.click("Add database").await;
    eventually(async || !is_blocked().await).await;

    let file = site.project.read("casebook.yaml");
    let shop = Config::read(file.as_bytes()).unwrap().environments.remove(0).databases.remove("shop").unwrap();
    assert_eq!(
        (shop.password.as_deref(), shop.writable),
        (Some("${secrets.CONNECTION_DATABASES_SHOP_PASSWORD}"), true)
    );
    assert!(file.starts_with(CONFIG) && !file.contains("s3cret"), "{file}");
    assert_eq!(site.api("Ada").get("/api/secrets").await.json()["secrets"][0]["environment"], "lab");
}

#[tokio::test]
async fn a_connection_changes_only_its_own_lines_and_its_own_secret() {
    let site = TestSite::with(&[("casebook.yaml", CONFIG)]);
    let save = async |inputs: &[(&str, &str)]| {
        let answer = post(&site, "/settings/connections", inputs).await;
        assert_eq!(answer.status, 200, "{answer:?}");
        site.project.read("casebook.yaml")
    };
    let log = [("kind", "logs"), ("old_name", "app"), ("name", "app"), ("file", "/var/log/app.log")];
    assert_eq!(save(&log).await, CONFIG);
    assert_eq!(save(&[("kind", "acs"), ("cwmp_url", "http://b.example.com/")]).await, CONFIG.replace("//acs.", "//b."));
    assert_eq!(post(&site, "/settings/connections", &[log[0], log[2], log[3]]).await.status, 409);
    assert_eq!(post(&site, "/settings/connections", &[("kind", "acs"), ("timeout", "soon")]).await.status, 422);

    let server = |name, key| [("kind", "mcp"), ("name", name), ("url", "https://kb.example.com/"), ("key", key)];
    save(&server("a-b", "first")).await;
    let file = save(&server("a b", "second")).await;
    let keys: Vec<_> = Config::read(file.as_bytes()).unwrap().mcp.into_values().filter_map(|it| it.key).collect();
    assert_eq!(keys, ["${secrets.CONNECTION_MCP_A_B_KEY_2}", "${secrets.CONNECTION_MCP_A_B_KEY}"]);
    assert_eq!(save(&[&server("a b", "third")[..], &[("old_name", "a b")]].concat()).await, file);

    let inputs = ConnectionKind::at_key("acs").unwrap().inputs.iter().map(|input| match input.key {
        "listen" => (input.key, "0.0.0.0:7548"),
        "cwmp_version" | "timeout" => (input.key, input.hint),
        key => (key, "http://c.example.com/"),
    });
    let file = save(&Vec::from_iter(inputs.chain([("kind", "acs")]))).await;
    let acs = format!("{:?}", Config::read(file.as_bytes()).unwrap().environments[0].acs);
    assert!(!acs.contains("None") && !acs.contains("[]") && file.contains("x-owner: ops"), "{acs}");

    for inputs in [[("kind", "acs"), ("old_name", "")], [log[0], log[1]]] {
        assert_eq!(post(&site, "/settings/connections/delete", &inputs).await.status, 200);
    }
    let file = site.project.read("casebook.yaml");
    assert!(file.starts_with("# Ours.\nenvironments:\n  lab:") && !file.contains("acs") && !file.contains("logs"));
}
