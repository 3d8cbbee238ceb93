//! `kill -9` in the middle of saves, a bulk edit, a run, and imports of a table and from TestRail.
//! `CASEBOOK_TEST_ROUNDS` sets how often.

use std::cell::OnceCell;
use std::time::Duration;

use casebook::formats::yaml;
use nix::sys::signal::Signal;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::TempProject;
use crate::support::site::{Api, TestSite, eventually};
use crate::support::testrail::{self, TestRail};

const EDITED_IN_BULK: usize = 30;
const IMPORTED: usize = 10;

/// Long enough that a write in place would be caught halfway.
fn case(title: &str, section: &str) -> String {
    format!(
        "title: {title}\nsection: {section}\n{}steps:\n  - wait: 50ms\n",
        "# A comment that must stay.\n".repeat(300)
    )
}

fn table(round: usize) -> String {
    let row = |number| format!("R{round}-{number},Imported,\"1. Open /\n2. Click \"\"Save\"\"\n3. Press Enter\"\n");
    format!("ID,Title,Steps\n{}", (0..IMPORTED).map(row).collect::<String>())
}

/// Gives the ids of this round's cases: some that earlier rounds have imported, and some new ones.
fn change_testrail(rail: &TestRail, round: usize) -> Vec<u64> {
    let ids: Vec<u64> = (1..=IMPORTED / 2).flat_map(|id| [id, 100 * round + id]).map(|id| id as u64).collect();
    let (title, last) = (format!("Round {round}"), format!("Click \"Round {round}\""));
    let case = |id: &u64| testrail::case(*id, &title, &[("Open /", ""), (&last, "")]);
    let plan = |id: &u64| json!({"id": format!("{round}-{id}"), "case_id": id, "name": "plan.txt", "content": title});
    let (cases, plans): (Vec<_>, Vec<_>) = ids.iter().map(|id| (case(id), plan(id))).unzip();
    rail.change(json!({"cases": cases, "attachments": plans}));
    ids
}

/// An import that was acknowledged goes on to its end, with every case's snapshot and attachment.
async fn assert_imported(api: &Api, job: &Value, ids: &[u64], round: usize) {
    let job = api.ended(job).await;
    assert!(job["status"] == "done" && job["errors"] == 0 && job["conflicts"] == 0, "round {round}: {job}");
    for id in ids {
        let (route, title) = (format!("/api/tests/Watering/C{id}.yaml"), format!("Round {round}"));
        assert_eq!(api.get(&route).await.json()["title"], title);
        assert_eq!(api.get(&format!("{route}/source")).await.json()["score"], 100, "round {round}: C{id}");
        assert_eq!(api.get(&format!("{route}/attachments/plan.txt")).await.text, title, "C{id}: {job}");
    }
}

async fn keep_saving(api: &Api, file: &str, acknowledged: &mut Vec<String>, round: usize) {
    for number in 0.. {
        let title = format!("t{round}x{number}");
        api.edit(file, |case| case["title"] = json!(title)).await.json();
        acknowledged.push(title);
    }
}

#[tokio::test]
async fn every_file_is_whole_every_acknowledged_save_has_its_version_and_no_run_stays_running() {
    let rounds = std::env::var("CASEBOOK_TEST_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    let project = TempProject::with(&[("runs/a.yaml", &case("a", "s")), ("runs/b.yaml", &case("b", "s"))]);
    (0..EDITED_IN_BULK).for_each(|number| project.write(&format!("bulk/{number}.yaml"), case("b", "s0")));
    let (mut site, rng) = (TestSite::direct(project, &[]), &mut StdRng::seed_from_u64(11));
    let (ana, mut saves) = (site.api("Ana"), 0);
    let rail = TestRail::with(json!({}));
    rail.connect(&site, 0).await;
    for round in 1..=rounds {
        let (ids, job) = (change_testrail(&rail, round), OnceCell::new());
        let (file, mut acknowledged) = (format!("saved/{round}.yaml"), Vec::new());
        ana.upload("/api/tests/upload-yaml?folder=saved", &file, case("first", "s")).await.json();
        let [bulk_at, import_at, run_at, end] =
            [400, 400, 400, 700].map(|most| Duration::from_millis(rng.random_range(0..most)));
        let after = async |pause, route, body: Value| {
            tokio::time::sleep(pause).await;
            ana.post(route, body).await.json()
        };
        let bulk = json!({"files": ["bulk"], "action": "set", "field": "section", "value": format!("s{round}")});
        let import = async {
            tokio::time::sleep(import_at).await;
            ana.upload("/api/import", "table.csv", table(round)).await.json()
        };
        // It is over soon, so it starts shortly before the kill.
        let pull_at =
            (end + Duration::from_millis(100)).saturating_sub(Duration::from_millis(rng.random_range(0..300)));
        let pull = async {
            let started = after(pull_at, "/api/testrail/import", json!({"case_ids": ids, "overwrite": true})).await;
            job.get_or_init(|| started["job_id"].clone());
        };
        let others = async {
            tokio::join!(
                after(bulk_at, "/api/bulk", bulk),
                import,
                pull,
                after(run_at, "/api/runs", json!({"files": ["runs"]}))
            )
        };
        tokio::select! {
            _ = async { tokio::join!(keep_saving(&ana, &file, &mut acknowledged, round), others) } => unreachable!(),
            () = async { tokio::time::sleep(end + Duration::from_millis(100)).await; site.server.signal(Signal::SIGKILL) } => {}
        }
        site.restart(Signal::SIGKILL, |project| {
            let titles = [acknowledged.last().map_or("first", |it| it), &format!("t{round}x{}", acknowledged.len())];
            assert!(titles.iter().any(|title| project.read(&file) == case(title, "s")), "round {round}: {file}");
            assert_whole(project, round);
        });
        let history = ana.get(&format!("/api/tests/{file}/history")).await.json();
        let versions = history["versions"].as_array().unwrap().iter().rev().skip(1);
        let titles: Vec<_> =
            versions.filter(|it| it["user"] == "Ana").map(|it| it["changes"][0]["after"].as_str().unwrap()).collect();
        assert_eq!(titles[..acknowledged.len()], acknowledged, "round {round}");
        let is_done = |run: &Value| run["status"] == "done";
        eventually(async || ana.get("/api/runs").await.json()["runs"].as_array().unwrap().iter().all(is_done)).await;
        match job.get() {
            Some(job) => assert_imported(&ana, job, &ids, round).await,
            None => {
                for unacknowledged in
                    ana.get("/api/testrail/import/jobs").await.json()["jobs"].as_array().unwrap().iter().take(1)
                {
                    ana.ended(&unacknowledged["job_id"]).await;
                }
            }
        }
        saves += acknowledged.len();
    }
    println!("{rounds} rounds, {saves} acknowledged saves");
    assert!(ana.files("broken=true").await.is_empty());
}

fn assert_whole(project: &TempProject, round: usize) {
    let named = |folder: &str| {
        let files = std::fs::read_dir(project.dir().join(folder)).into_iter().flatten().flatten();
        files
            .filter(|file| file.file_name().to_str().unwrap().starts_with('C'))
            .map(|it| std::fs::read(it.path()).unwrap())
    };
    for case in named("Watering").map(|bytes| yaml::read_case(&bytes).unwrap().to_json()) {
        assert_eq!(case["steps"][1]["action"], format!("Click {}", case["title"]), "round {round}");
    }
    for snapshot in named("_imports/testrail") {
        assert!(serde_json::from_slice::<Value>(&snapshot).unwrap()["converted"].is_object(), "round {round}");
    }
    for number in 0..EDITED_IN_BULK {
        let text = project.read(&format!("bulk/{number}.yaml"));
        assert!((0..=round).any(|then| text == case("b", &format!("s{then}"))), "round {round}: bulk/{number}.yaml");
    }
    let files = walkdir::WalkDir::new(project.dir()).into_iter().flatten();
    for file in files.filter(|file| file.file_name().to_str().unwrap().starts_with(&format!("R{round}-"))) {
        let document = yaml::read_case(&std::fs::read(file.path()).unwrap()).unwrap();
        assert!(document.get("steps").unwrap().items()[2].inline().ends_with("Press Enter"), "{file:?}");
    }
}
