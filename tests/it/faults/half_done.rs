//! A change is on disk and not yet recorded, when the database refuses it or the server is killed.

use nix::sys::signal::Signal;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::support::site::{Answer, Api, TestSite, eventually};
use crate::support::{TempProject, git};

const CASE: &str = "title: Kept # as it was\nsteps: [wait: 1ms]\n";
const FILES: [(&str, &str); 10] = [
    ("a.yaml", CASE),
    ("s/b.yaml", CASE),
    ("x.yaml", CASE),
    ("y.yaml", CASE),
    ("z.yaml", CASE),
    ("t/y.yaml", "title: Here first\n"),
    ("water.md", "# Water\n## Steps\n1. Click Water\n"),
    ("pots.csv", "ID,Title,Steps\nP-1,Fern,Click Go\nP-2,Cactus,Click Stop\n"),
    ("_traces/s/b.trace.yaml", "traces: []\n"),
    ("_traces/z.trace.yaml", "traces: []\n"),
];

/// A clean checkout of [`FILES`] that commits saves.
fn checkout() -> TestSite {
    let project = TempProject::with(&FILES);
    for words in ["init -b main", "add -A", "commit -m First"] {
        git(&project, words);
    }
    let site = TestSite::direct(project, &[]);
    site.sql("INSERT INTO settings VALUES ('git commits saves', 'true')");
    site
}

/// Keeps such versions waiting until [`refuse`] is called.
fn hold(site: &TestSite, condition: &str) {
    site.sql(
        "CREATE FUNCTION held() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            WHILE NOT EXISTS (SELECT FROM settings WHERE name = 'refuse') LOOP PERFORM pg_sleep(0.02); END LOOP;
            RAISE 'No space left on device';
        END $$",
    );
    site.sql(&format!(
        "CREATE TRIGGER held BEFORE INSERT ON versions FOR EACH ROW WHEN ({condition}) EXECUTE FUNCTION held()"
    ));
}

fn refuse(site: &TestSite) {
    site.sql("INSERT INTO settings VALUES ('refuse', 'true')");
}

/// Kills the server once the request has made `file` or taken it away, and starts it again.
async fn crash_during(site: &mut TestSite, request: RequestBuilder, file: &str) {
    let file = site.project.dir().join(file);
    let existed = file.exists();
    tokio::select! {
        answer = Answer::of(request) => panic!("nothing was held: {answer:?}"),
        () = eventually(async || file.exists() != existed) => {}
    }
    site.server.stop(Signal::SIGKILL);
    refuse(site);
    site.sql("DROP FUNCTION held CASCADE");
    site.sql("DELETE FROM settings WHERE name = 'refuse'");
    site.restart(Signal::SIGKILL, |_| {});
}

async fn ended(api: &Api, job: u32) -> Value {
    let route = format!("/api/bulk/{job}");
    eventually(async || api.get(&route).await.json()["status"] == "done").await;
    api.get(&route).await.json()
}

fn uncommitted(site: &TestSite) -> String {
    git(&site.project, "--no-optional-locks status --porcelain")
}

/// Waits for the commit that leaves nothing uncommitted, and gives its author and subject.
async fn last_commit(site: &TestSite) -> String {
    eventually(async || uncommitted(site).is_empty()).await;
    git(&site.project, "log -1 --format=%an:%s")
}

/// It has three batches, since a folder takes a turn of its own. `y.yaml` stays, since its new name is taken.
fn move_to_t() -> Value {
    json!({"files": ["a.yaml", "s", "x.yaml", "y.yaml", "z.yaml"], "action": "move", "folder": "t"})
}

#[tokio::test]
async fn a_refused_move_conversion_delete_or_save_changes_no_file() {
    let site = checkout();
    let ana = site.api("Ana");
    hold(&site, "true");
    refuse(&site);
    for answer in [
        ana.post("/api/tests/z.yaml/move", json!({"to": "s/z.yaml"})).await,
        ana.post("/api/tests/water.md/convert", json!({})).await,
        ana.delete("/api/tests/a.yaml").await,
    ] {
        assert!(answer.status == 503 && answer.text.contains("No space left"), "{answer:?}");
    }
    let moved = ana.post("/api/bulk", json!({"files": ["s"], "action": "move", "folder": "t"})).await;
    assert!(moved.text.contains("No space left"), "{moved:?}");
    assert_eq!(uncommitted(&site), "");

    // The former bytes do not have to come from the database.
    site.sql("UPDATE versions SET content = ''");
    assert_eq!(ana.put("/api/tests/x.yaml", "*", &json!({"title": "New"})).await.status, 503);
    assert_eq!(site.project.read("x.yaml"), CASE);
}

#[tokio::test]
async fn a_file_that_cannot_be_taken_back_does_not_stop_the_others() {
    let site = checkout();
    let (ana, files) = (site.api("Ana"), ["x.yaml", "y.yaml", "z.yaml"]);
    hold(&site, "NEW.job_id IS NOT NULL");
    let edit_meanwhile = async {
        eventually(async || site.project.read("z.yaml") != CASE).await;
        site.project.write("y.yaml", "title: Mine\n");
        refuse(&site);
    };
    tokio::join!(ana.post("/api/bulk", json!({"files": files, "action": "add_tag", "value": "new"})), edit_meanwhile);
    assert_eq!(ended(&ana, 1).await["changed"], 0);
    assert_eq!(files.map(|file| site.project.read(file)), [CASE, "title: Mine\n", CASE]);
}

#[tokio::test]
async fn the_batches_before_one_that_fails_are_committed() {
    let site = checkout();
    let ana = site.api("Ana");
    hold(&site, "NEW.file = 't/z.yaml'");
    refuse(&site);
    assert_eq!(ana.post("/api/bulk", move_to_t()).await.json()["changed"], 2);
    assert_eq!(last_commit(&site).await, "Ana:Move to /t\n");
    assert_eq!(ana.files("q=Kept").await, ["t/a.yaml", "t/s/b.yaml", "x.yaml", "y.yaml", "z.yaml"]);
}

#[tokio::test]
async fn a_move_that_a_crash_cuts_off_is_committed_and_can_be_undone() {
    let mut site = checkout();
    let (ana, before) = (site.api("Ana"), git(&site.project, "rev-parse HEAD:"));
    hold(&site, "NEW.file = 't/z.yaml'");
    crash_during(&mut site, ana.request(Method::POST, "/api/bulk").json(&move_to_t()), "_traces/z.trace.yaml").await;
    assert_eq!(ended(&ana, 1).await["changed"], 4);
    assert_eq!(last_commit(&site).await, "Ana:Move to /t\n");
    assert_eq!(ana.history("t/z.yaml").await[0], "2 moved Ana");

    let undone = ana.post("/api/bulk/1/undo", json!(null)).await.json();
    assert_eq!((&undone["changed"], &undone["errors"]), (&json!(4), &json!([])));
    assert_eq!(last_commit(&site).await, "Ana:Undo: Move to /t\n");
    assert_eq!(git(&site.project, "rev-parse HEAD:"), before);
}

#[tokio::test]
async fn what_a_conversion_or_an_undo_had_removed_at_a_crash_is_in_the_trash() {
    let mut site = TestSite::direct(TempProject::with(&FILES), &[]);
    let ana = site.api("Ana");
    let steps = [
        (1, "/api/tests/pots.csv/convert", vec!["pots.csv"]),
        (2, "/api/bulk/1/undo", vec!["pots/P-1.yaml", "pots/P-2.yaml"]),
    ];
    for (job, route, removed) in steps {
        hold(&site, "NEW.action = 'deleted'");
        crash_during(&mut site, ana.request(Method::POST, route).json(&json!({})), removed[0]).await;
        ended(&ana, job).await;
        let trash = ana.get("/api/trash").await.text;
        for file in removed {
            assert_ne!(trash.contains(file), site.project.dir().join(file).exists(), "{file}: {trash}");
        }
    }
    assert_eq!(site.project.read("pots.csv"), FILES[7].1);
}

#[tokio::test]
async fn what_a_copy_or_a_conversion_had_written_at_a_crash_has_its_attachments_and_can_be_undone() {
    let mut site = TestSite::direct(TempProject::with(&[FILES[7], ("a.yaml", "id: A-1\n"), ("t/b.yaml", CASE)]), &[]);
    let ana = site.api("Ana");
    let paste = ana.request(Method::POST, "/tree/paste").form(&[("files", "a.yaml"), ("folder", "t")]);
    let steps = [
        (1, "a.yaml", paste, "t/a.yaml"),
        (3, "pots.csv", ana.request(Method::POST, "/api/tests/pots.csv/convert"), "pots/P-2.yaml"),
    ];
    for (job, original, request, made) in steps {
        ana.upload(&format!("/api/tests/{original}/attachments"), "plan.txt", "Water daily").await.json();
        hold(&site, "NEW.job_id IS NOT NULL");
        crash_during(&mut site, request, made).await;
        ended(&ana, job).await;
        assert_eq!(ana.get(&format!("/api/tests/{made}/attachments/plan.txt")).await.text, "Water daily");
        assert_eq!(ana.post(&format!("/api/bulk/{job}/undo"), json!(null)).await.json()["errors"], json!([]));
        assert!(!site.project.dir().join(made).exists() && site.project.dir().join(original).exists());
    }
}

#[tokio::test]
async fn a_converted_case_keeps_its_trace() {
    let site = TestSite::direct(TempProject::with(&[FILES[6], ("_traces/water.md.trace.yaml", "traces: []")]), &[]);
    site.api("Ana").post("/api/tests/water.md/convert", json!({})).await.json();
    assert_eq!(site.project.read("_traces/water.trace.yaml"), "traces: []");
}
