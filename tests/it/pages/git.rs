//! A project that is a git checkout, shared with a colleague's clone.

use serde_json::json;

use crate::support::site::{Answer, TestSite, eventually};
use crate::support::{TempProject, git};

const CASE: &str = "title: One\nsection: A\nproject: B\nportal: c\ntype: D\npriority: Low\n";

fn push(clone: &TempProject) {
    for words in ["add -A", "commit -m Theirs", "push origin HEAD:main"] {
        git(clone, words);
    }
}

/// The served clone, a colleague's, and their origin.
fn team() -> (TestSite, TempProject, TempProject) {
    let [origin, theirs, ours] = [(); 3].map(|()| TempProject::with(&[]));
    let clone = format!("clone {} .", origin.dir().display());
    git(&origin, "init --bare -b main");
    git(&theirs, &clone);
    theirs.write("a.yaml", CASE);
    push(&theirs);
    git(&ours, &clone);
    (TestSite::serving(ours, &[]), theirs, origin)
}

#[tokio::test]
async fn saves_are_committed_as_their_author_and_a_conflict_leaves_no_markers() {
    let (site, theirs, origin) = team();
    let tab = site.browser("Ada", "/settings/git").await;
    tab.tick("Commit each save as its author").await;
    tab.sees("Each save is now committed.").await;
    site.api("Ana").edit("a.yaml", |case| case["title"] = json!("Ours")).await.json();
    eventually(async || git(&site.project, "log -1 --format=%an,%ae,%s") == "Ana,ana@example.com,Edit a.yaml\n").await;

    theirs.write("a.yaml", CASE.replace("One", "Theirs"));
    push(&theirs);
    tab.click("Sync now").await;
    tab.sees("Both sides changed 1 file").await;
    tab.sees("title: Theirs").await;
    assert_eq!(site.project.read("a.yaml"), CASE.replace("One", "Ours"));
    tab.tick("Take the upstream's").await;
    tab.click("Sync with these choices").await;
    tab.sees("Pulled 1 commit").await;
    assert_eq!(site.project.read("a.yaml"), CASE.replace("One", "Theirs"));
    assert_eq!(git(&origin, "rev-parse main"), git(&site.project, "rev-parse HEAD"));
}

#[tokio::test]
async fn a_conflict_marks_the_lines_that_differ_and_shows_pictures_but_no_other_bytes() {
    let (site, theirs, _origin) = team();
    for (side, word) in [(&site.project, "Ours"), (&theirs, "Theirs")] {
        side.write("a.yaml", CASE.replace("One", word));
        side.write("a.bin", format!("BIN\0{word}"));
        let mut picture = Vec::new();
        let mut writer = png::Encoder::new(&mut picture, word.len() as u32, 1).write_header().unwrap();
        writer.write_image_data(word.as_bytes()).unwrap();
        writer.finish().unwrap();
        side.write("_baselines/a.png", picture);
    }
    git(&site.project, "add -A");
    git(&site.project, "commit -m Ours");
    push(&theirs);
    let page = Answer::of(site.api("Ada").request(reqwest::Method::POST, "/settings/git/sync")).await.text;
    assert!(page.contains("<mark>title: Theirs\n</mark>section: A"), "{page}");
    assert!(page.contains("(8 B: not text") && !page.contains("BIN"), "{page}");
    let tab = site.browser("Ada", "/settings/git").await;
    tab.click("Sync now").await;
    tab.sees("Both sides changed 3 files").await;
    let widths =
        "Promise.all([...document.querySelectorAll('.sides img')].map(it => it.decode().then(() => it.width)))";
    assert_eq!(tab.evaluate(widths).await, json!([4, 6]));
}

#[tokio::test]
async fn a_pull_names_its_author_and_git_mv_keeps_history_and_attachments() {
    let (site, theirs, _origin) = team();
    let ana = site.api("Ana");
    ana.upload("/api/tests/a.yaml/attachments", "note.txt", "kept").await.json();
    git(&theirs, "mv a.yaml b.yaml");
    theirs.write("b.yaml", CASE.replace("Low", "High"));
    push(&theirs);
    git(&site.project, "pull --ff-only");
    eventually(async || ana.files("").await == ["b.yaml"]).await;
    assert_eq!(ana.history("b.yaml").await, ["2 moved Remote", "1 found Remote"]);

    git(&site.project, "mv b.yaml c.yaml");
    let tab = site.browser("Vic", "/cases/c.yaml").await;
    for kept in ["note.txt", "priority: Low → High", "Created by Remote"] {
        tab.sees(kept).await;
    }

    // Another case that merely starts alike inherits nothing.
    theirs.write("d.yaml", format!("id: D\n{CASE}"));
    push(&theirs);
    git(&site.project, "pull --ff-only");
    assert_eq!(ana.history("d.yaml").await, ["1 found Remote"]);
    git(&theirs, "rm d.yaml");
    theirs.write("e.yaml", format!("id: E\n{}", CASE.replace("One", "Two")));
    push(&theirs);
    git(&site.project, "pull --ff-only");
    assert_eq!(ana.history("e.yaml").await, ["1 found Remote"]);
}
