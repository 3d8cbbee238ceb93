//! What a start clears away, and what it must leave.

use std::fs::File;
use std::time::SystemTime;

use nix::sys::signal::Signal;

use crate::support::site::{TestSite, eventually};

#[tokio::test]
async fn a_start_removes_only_what_a_crash_left_and_the_oldest_refused_sign_ins() {
    let mut site = TestSite::with(&[("a.yaml", "steps: [wait: 1ms]")]);
    let (staged, others) =
        ([".casebook-a1B2c3.tmp", "_plans/.casebook-a1B2c3.tmp"], [".casebook-my notes.tmp", "a.tmp"]);
    let [abandoned, in_use] = [".tmpa1B2c3", ".tmpd4E5f6"].map(|name| site.data.path().join(name));
    File::create(&abandoned).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    File::create(&in_use).unwrap();
    site.sql("INSERT INTO audit (action, subject) SELECT 'sign-in refused', 'try ' || n || '.' FROM generate_series(1, 100001) n");
    site.restart(Signal::SIGKILL, |project| staged.iter().chain(&others).for_each(|file| project.write(file, "half")));

    let ada = site.api("Ada");
    let is_logged = async |words: &str| ada.get(&format!("/api/audit?q={words}")).await.json()["events"][0].is_object();
    eventually(async || !is_logged("try+1.").await).await;
    assert!(is_logged("try+2.").await && is_logged("Ada+as+admin").await);
    let exists = |file: &str| site.project.dir().join(file).exists();
    assert_eq!((staged.map(exists), others.map(exists)), ([false; 2], [true; 2]));
    assert!(!abandoned.exists() && in_use.exists());
}
