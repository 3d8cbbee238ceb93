//! Uploads and downloads.

use casebook::run::{Outcome, Settings};

use crate::support::pages::{Batch, Pages};
use crate::support::{TempProject, path};

pub const UPLOADS: &str = r#"<script>const tell = async files => { for (const file of files)
      say(`${file.name} ${file.type} ${file.size} ${(await file.text()).slice(-3)}`) };
    addEventListener('change', event => tell(event.target.files))</script>
    <p><label>Photo <input type=file></label><p><label for=hidden>Add papers</label><input id=hidden type=file multiple hidden>
    <p><button onclick="Object.assign(document.createElement('input'), {type: 'file', onchange() { tell(this.files) }}).click()">Import</button>
    <div ondragover="return false" ondrop="tell(event.dataTransfer.files); return false">Drop files here</div>
    <p><label>Locked <input type=file disabled></label><p>Just text<div hidden><label>Closed <input type=file></label></div>"#;

pub const DOWNLOADS: &str = r#"<a href="/devices.csv?delay=200">Export</a> <a href=/devices.csv target=_blank>In a tab</a> <button>Nothing</button>
    <script>const save = (name, content) => Object.assign(document.createElement('a'), {download: name, href: URL.createObjectURL(new Blob([content]))}).click()</script>
    <button onclick="save('big.txt', 'x'.repeat(2e6) + 'End')">Big</button> <button onclick="save('empty.txt', '')">Empty</button>"#;

#[test]
fn files_of_the_project_reach_inputs_choosers_and_drop_zones() {
    Batch::default()
        .with_file("_files/a.txt", "one")
        .with_file("a.txt", "not this")
        .with_file("data/big.png", "x".repeat(2_000_000) + "two")
        .with_file(".env", "hidden")
        .on(UPLOADS)
        .passes("{upload: Photo, file: a.txt}, expect_text: a.txt text/plain 3 one")
        .passes("{upload: Add papers, file: [a.txt, data/big.png]}, expect_text: a.txt, expect_text: big.png image/png 2000003 two")
        .passes("{upload: Import, file: a.txt}, expect_text: 3 one")
        .passes("{upload: Drop files here, file: a.txt}, expect_text: 3 one")
        .fails("{upload: Photo, file: [a.txt, a.txt]}", "only one file")
        .fails("{upload: Locked, file: a.txt}", "disabled")
        .fails("{upload: Closed, file: a.txt}", "No visible file field")
        .fails("{upload: Just text, file: a.txt}", "opens no file chooser")
        .ends(Outcome::Blocked, "{upload: Photo, file: b.txt}", "There is no file")
        .ends(Outcome::Blocked, "{upload: Photo, file: .env}", "not a file that a case may use")
        .run();
}

#[test]
fn an_attachment_is_uploaded_but_nothing_outside_the_project() {
    let outside = TempProject::with(&[("blob", "attached")]);
    let (blob, project) = (outside.dir().join("blob"), TempProject::with(&[("_files/a.txt", "")]));
    std::os::unix::fs::symlink(&blob, project.dir().join("_files/link")).unwrap();
    let up = format!("../{}/blob", outside.dir().file_name().unwrap().display());
    let cases = ["own.txt", "own.txt", "link", &up, blob.to_str().unwrap()];
    let files = ["0.yaml", "1.yaml", "2.yaml", "3.yaml", "4.yaml"];
    for (file, name) in files.iter().zip(cases) {
        project.write(file, format!("steps: [{{upload: Photo, file: '{name}'}}, expect_text: own.txt text/plain 8]"));
    }
    let settings =
        Settings { attachments: [((path("0.yaml"), "own.txt".into()), blob.clone())].into(), ..Settings::default() };
    let results = Pages::serve(&[("/", UPLOADS)]).run_project(&project, &files, settings);
    let verdicts: Vec<&str> = results.iter().map(|case| case.verdict.as_str()).collect();
    assert_eq!(verdicts, ["passed", "blocked", "blocked", "blocked", "blocked"], "{results:#?}");
}

#[test]
fn a_downloaded_pdf_or_archive_is_read_and_a_damaged_one_is_not_passed() {
    let pdf = crate::formats_read::pdf(&[(72, 700, 12, "Invoice 17"), (72, 680, 12, "Total: 40 EUR")], "/X Do");
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("logs/boot.txt", zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut zip, "link up\n".repeat(50).as_bytes()).unwrap();
    let zip = zip.finish().unwrap().into_inner();
    let files = [("Invoice", &pdf[..]), ("Logs", &zip), ("Torn", &pdf[..60]), ("Cut", &zip[..40])];
    let buttons = files
        .map(|(label, bytes)| format!("<button onclick=\"save('a', new Uint8Array({bytes:?}))\">{label}</button>"));
    Batch::default()
        .on(&format!("{DOWNLOADS}{}", buttons.concat()))
        .passes("{download: Invoice, contains: [Invoice 17, '17 Total: 40']}, {download: Logs, contains: [logs/boot.txt, up link]}")
        .fails("{download: Invoice, contains: endobj, timeout: 10s}", "Invoice 17")
        .fails("{download: Logs, contains: link down, timeout: 10s}", "does not contain")
        .ends(casebook::run::Outcome::Inconclusive, "{download: Torn, contains: PDF, timeout: 10s}", "could not be read")
        .ends(casebook::run::Outcome::Inconclusive, "{download: Cut, contains: logs, timeout: 10s}", "could not be read")
        .run();
}

#[test]
fn a_download_is_caught_and_checked() {
    let mut sheet = rust_xlsxwriter::Workbook::new();
    sheet.add_worksheet().write(0, 0, "R&D router").unwrap();
    let sheet = sheet.save_to_buffer().unwrap();
    Batch::default()
        .serving("/devices.csv", "id,name\n1,Router")
        .on(&format!("{DOWNLOADS}<button onclick=\"save('a.xlsx', new Uint8Array({sheet:?}))\">Sheet</button>"))
        .passes("{download: Export, name: 'dev*.csv', contains: ['id,name', Router], min_size: 16}, download: Export")
        .passes("{download: In a tab, name: devices.csv}")
        .passes("{download: Big, contains: xEnd, min_size: 1.5 MB}, {download: Empty, min_size: 0}")
        .passes("{download: Sheet, contains: R&D router}")
        .fails("{download: Export, name: devices, timeout: 10s}", "named “devices.csv”")
        .fails("{download: Export, contains: Switch, timeout: 10s}", "id,name 1,Router")
        .fails("{download: Empty, timeout: 10s}", "only 0 bytes")
        .fails("{download: Nothing}", "no file had arrived")
        .run();
}
