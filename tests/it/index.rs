//! The index of a project, and the watcher that keeps it current.

use std::collections::HashSet;
use std::fs;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use casebook::project::{Change, Index, ProjectPath, Query, Revision, Sort, watch};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use tempfile::TempDir;

use crate::support::{TempProject, path};

fn example() -> TempProject {
    TempProject::with(&[
        ("C10.yaml", "title: Größe ändern\npriority: Low\ntags: [smoke, ui]\nportal: admin\nsteps: [{click: Resize}]"),
        (
            "C2.yaml",
            "title: Log in\npriority: Critical\ntags: smoke\ncredentials: {password: hunter2}\nsteps:\n- {fill: Password, value: hunter3}",
        ),
        ("a/b/C3.yaml", "id: C2\ntitle: Log out\npriority: Medium\nsection: Access\nsteps: [{check_rules: logout}]"),
        ("a/broken.yaml", "title: ["),
        ("a/invalid.yaml", "title: Log typo\nsteps: [{clik: A}]"),
        ("a/setup.yaml", "title: Log setup"),
        ("a/rules.md", "Be kind"),
        ("empty/notes.txt", ""),
        ("_procedures/p.yaml", ""),
    ])
}

fn open(project: &TempProject, cache: &TempDir) -> Index {
    Index::open(project.open(), &cache.path().join("index"), &|_, _| {}).unwrap()
}

fn found(index: &Index, query: Query) -> String {
    index.matching(&query).iter().map(ProjectPath::stem).collect::<Vec<_>>().join(" ")
}

fn text(text: &str) -> Query {
    Query { text: text.into(), ..Query::default() }
}

#[test]
fn search_filters_and_orders() {
    let (project, cache) = (example(), TempDir::new().unwrap());
    let index = open(&project, &cache);
    let all = Query::default;
    for (query, expected) in [
        (all(), "C3 broken invalid C2 C10"),
        (text("LOG"), "C3 invalid C2"),
        (text(" in  c2 "), "C2"),
        (text("GRÖSSE Ä"), "C10"),
        (text("resize"), ""),
        (Query { in_steps: true, ..text("resize c10") }, "C10"),
        (Query { in_steps: true, ..text("hunter") }, ""),
        (Query { folder: Some(path("a")), ..text("log") }, "C3 invalid"),
        (Query { tag: Some("smoke".into()), portal: Some("admin".into()), ..all() }, "C10"),
        (Query { section: Some("Nowhere".into()), ..all() }, ""),
        (Query { only: Some(HashSet::from([path("C2.yaml"), path("gone.yaml")])), ..all() }, "C2"),
        (Query { broken_only: true, ..all() }, "broken invalid"),
        (Query { sort: Sort::Priority, ..all() }, "C2 C3 C10 broken invalid"),
        (Query { sort: Sort::Title, descending: true, ..all() }, "invalid C3 C2 C10 broken"),
    ] {
        assert_eq!(found(&index, query.clone()), expected, "{query:?}");
    }
    let page = index.search(&all(), 3, 1);
    assert_eq!((page.total, page.entries.len(), &*page.entries[0].id), (5, 1, "C2"));
    assert!(index.search(&all(), usize::MAX, usize::MAX).entries.is_empty());
    assert_eq!(index.facets().tags, [("smoke".into(), 2), ("ui".into(), 1)]);
}

#[test]
fn entries_tell_what_is_wrong_and_the_tree_what_is_where() {
    let (project, cache) = (example(), TempDir::new().unwrap());
    let index = open(&project, &cache);
    let entry = |text| index.get(&path(text)).unwrap();
    assert_eq!(entry("a/invalid.yaml").problem.as_ref().unwrap().to_string(), "step 1: there is no verb `clik`");
    assert!(!entry("a/b/C3.yaml").needs_device && !entry("a/rules.md").is_case);
    assert!(index.has_duplicate_id(&entry("C2.yaml")) && !index.has_duplicate_id(&entry("C10.yaml")));
    assert_eq!([index.free_id("C2"), index.free_id("C4")], ["C2-copy", "C4"]);
    assert_eq!((index.len(), index.entries().len()), (5, 8));

    let tree = |folder| {
        let children = index.children(&path(folder));
        let folders = children.folders.iter().map(|folder| format!("{}/{}", folder.path.name(), folder.cases));
        folders.chain(children.files.iter().map(|file| file.path.name().to_owned())).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(tree(""), "_procedures/0 a/3 empty/0 C2.yaml C10.yaml");
    assert_eq!(tree("a"), "b/1 rules.md setup.yaml broken.yaml invalid.yaml");
}

#[test]
fn a_refresh_tells_each_change_once() {
    let (project, cache) = (TempProject::with(&[("a/x.yaml", "id: 1")]), TempDir::new().unwrap());
    let index = open(&project, &cache);
    let change = |file, before: Option<&str>, after: Option<&str>| {
        let [before, after] = [before, after].map(|text| text.map(|text| Revision::of(text.as_bytes())));
        Change { path: path(file), before, after }
    };
    project.write("a/x.yaml", "id: 2");
    assert_eq!(index.refresh(&[path("a/x.yaml"), path("a")]), [change("a/x.yaml", Some("id: 1"), Some("id: 2"))]);
    assert_eq!(index.refresh(&[path("")]), []);
    fs::rename(project.dir().join("a"), project.dir().join("b")).unwrap();
    assert_eq!(
        index.refresh(&[path("b"), path("a")]),
        [change("a/x.yaml", Some("id: 2"), None), change("b/x.yaml", None, Some("id: 2"))]
    );
    assert_eq!(index.folders(), [path("b")]);
}

#[test]
fn after_any_changes_and_restarts_the_index_equals_a_fresh_one() {
    let (project, cache) = (example(), TempDir::new().unwrap());
    let mut index = open(&project, &cache);
    let mut rng = StdRng::seed_from_u64(7);
    let summary = |index: &Index| {
        let sorted = [Sort::File, Sort::Id, Sort::Title, Sort::Priority, Sort::Modified]
            .map(|sort| index.matching(&Query { sort, ..Query::default() }));
        let searched = [false, true].map(|in_steps| index.matching(&Query { in_steps, ..text("high") }));
        (sorted, searched, index.facets(), index.folders(), index.entries().len())
    };
    for round in 0..200 {
        let folder = *["a", "a/b", "a-b", "A"].choose(&mut rng).unwrap();
        let file = format!("{folder}/C{}.yaml", rng.random_range(0..12));
        let mut word = || *["High", "Low", "P1", "high", ""].choose(&mut rng).unwrap();
        let case = format!(
            "id: {}\ntitle: {}\npriority: {}\ntags: {}\nsteps: [do {}]",
            word(),
            word(),
            word(),
            word(),
            word()
        );
        let touched = match rng.random_range(0..12) {
            0 => fs::remove_dir_all(project.dir().join(folder)).map_or("", |()| folder),
            1..4 => fs::remove_file(project.dir().join(&file)).map_or("", |()| &file),
            _ => {
                project.write(&file, case);
                &file
            }
        };
        if round % 20 == 0 {
            index.save_cache().unwrap();
            drop(index);
            index = open(&project, &cache);
        } else {
            index.refresh(&[path(touched)]);
        }
        if round % 5 == 0 {
            assert_eq!(summary(&index), summary(&open(&project, &TempDir::new().unwrap())), "round {round}");
        }
    }
}

#[test]
fn a_damaged_cache_is_only_slower() {
    let (project, cache) = (example(), TempDir::new().unwrap());
    for file in ["index", "index.steps"] {
        open(&project, &cache).save_cache().unwrap();
        fs::File::options().write(true).open(cache.path().join(file)).unwrap().set_len(20).unwrap();
        assert_eq!(found(&open(&project, &cache), Query { in_steps: true, ..text("logout") }), "C3");
    }
}

#[test]
fn the_watcher_follows_saves_moves_and_a_folder_that_comes_back() {
    let (outer, cache) = (TempProject::with(&[("p/a.yaml", "")]), TempDir::new().unwrap());
    let project = casebook::project::Project::open(outer.dir().join("p")).unwrap();
    let index = Arc::new(Index::open(project.clone(), &cache.path().join("index"), &|_, _| {}).unwrap());
    let (sender, batches) = mpsc::channel();
    let _watcher = watch(&project, move |paths| drop(sender.send(paths))).unwrap();
    let rename = |from, to| fs::rename(outer.dir().join(from), outer.dir().join(to)).unwrap();
    let await_cases = |expected: &str| {
        let listed =
            || index.entries().iter().map(|it| format!("{}={}", it.path, it.title)).collect::<Vec<_>>().join(" ");
        let mut told = HashSet::new();
        while listed() != expected {
            let paths = batches.recv_timeout(Duration::from_secs(20)).unwrap_or_else(|_| panic!("still {}", listed()));
            index.refresh(&paths);
            told.extend(paths);
        }
        told
    };

    outer.write("p/.git/index", "");
    outer.write("p/.a.swp", "title: Saved");
    rename("p/.a.swp", "p/a.yaml");
    assert_eq!(await_cases("a.yaml=Saved"), HashSet::from([path("a.yaml")]));
    outer.write("p/new/deep/b.yaml", "");
    assert!(!await_cases("a.yaml=Saved new/deep/b.yaml=b").contains(&path("a.yaml")), "reading is not touching");
    rename("p/new", "p/old");
    await_cases("a.yaml=Saved old/deep/b.yaml=b");
    outer.write("p/old/deep/b.yaml", "title: Moved");
    await_cases("a.yaml=Saved old/deep/b.yaml=Moved");
    rename("p", "away");
    await_cases("");
    outer.write("p/c.yaml", "");
    await_cases("c.yaml=c");
    outer.write("p/c.yaml", "title: Back");
    await_cases("c.yaml=Back");
}
