use casebook::run::Outcome::{Blocked, Failed, Passed};
use serde_json::json;

use super::{project_in, tell};
use crate::support::daemons::Daemon;
use crate::support::site::TestSite;

#[tokio::test]
async fn a_file_is_fetched_over_ftp_and_on_the_server_only_from_a_listed_host() {
    let server = Daemon::ftpd("Quiet-Otter-7");
    std::fs::create_dir(server.folder.path().join("North")).unwrap();
    std::fs::write(server.folder.path().join("North/boot log.txt"), "link up").unwrap();
    let host = format!("127.0.0.1:{}", server.port);
    let environment = format!("settings: {{file_server: 'ftp://qa:Quiet-Otter-7@{host}'}}");
    let step = |keys: &str| format!("{{type: file_on_server_verify, {keys}}}");
    let found = step("domain: North, file: boot log.txt, contains: link up");
    let cases = tell(
        &project_in(&environment),
        &[
            (&found, Passed, ""),
            (&step("domain: North, file: boot log.txt, contains: link down"), Failed, "link down"),
            (&step("domain: North, file: other.txt"), Failed, "404"),
            (&step("domain: South, file: boot log.txt"), Failed, "404"),
            (&format!("http: 'DELETE ftp://{host}/North'"), Blocked, "not a web address"),
        ],
    );
    assert!(!format!("{cases:?}").contains("Otter"));

    let project = project_in(&environment);
    project.write("a.yaml", format!("steps: [{found}]"));
    let site = TestSite::serving(project, &[]);
    let verdict = async || site.api("Ana").run(json!({"files": ["a.yaml"]})).await["cases"][0]["verdict"].clone();
    assert_eq!(verdict().await, "blocked");
    site.project.write("casebook.yaml", format!("environments: {{qa: {{hosts: ['ftp://{host}'], {environment}}}}}"));
    assert_eq!(verdict().await, "passed");
}
