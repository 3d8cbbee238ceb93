//! The code keeps to `docs/architecture.md`: a module imports only from the rows above it, and each library is used.

use regex::Regex;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn sources(folder: &str) -> Vec<(String, String)> {
    let files = walkdir::WalkDir::new(format!("{ROOT}/{folder}")).into_iter().flatten();
    let files = files.filter(|file| file.path().extension().is_some_and(|it| it == "rs"));
    files.map(|file| (file.path().display().to_string(), std::fs::read_to_string(file.path()).unwrap())).collect()
}

#[test]
fn a_module_imports_only_from_the_rows_above_it() {
    let (name, import) = (Regex::new(r"`(\w+)/`").unwrap(), Regex::new(r"\bcrate::(?:(\w+)|\{([^;]*))").unwrap());
    let table = include_str!("../../docs/architecture.md").lines().skip_while(|line| !line.starts_with("| `case/`"));
    let first_cells = table.take_while(|line| line.starts_with('|')).filter_map(|line| line.split('|').nth(1));
    let rows: Vec<Vec<&str>> =
        first_cells.map(|cell| name.captures_iter(cell).map(|it| it.extract::<1>().1[0]).collect()).collect();
    let folders = std::fs::read_dir(format!("{ROOT}/src")).unwrap().flatten().filter(|entry| entry.path().is_dir());
    assert_eq!(rows.concat().len(), folders.count(), "a folder of src/ has no row");
    let mut faults = Vec::new();
    for (at, module) in rows.iter().enumerate().flat_map(|(at, row)| row.iter().map(move |module| (at, module))) {
        for (file, text) in sources(&format!("src/{module}")) {
            let named =
                import.captures_iter(&text).flat_map(|it| it.get(1).or(it.get(2)).unwrap().as_str().split([',', ':']));
            let below = named.map(str::trim).filter(|other| other != module && rows[at..].concat().contains(other));
            faults.extend(below.map(|other| format!("{file} imports {other}")));
            faults.extend((*module != "db" && text.contains("diesel::")).then(|| format!("{file} uses Diesel")));
            faults.extend((*module == "app" && text.contains("actix_web")).then(|| format!("{file} uses Actix")));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_dependency_is_used() {
    // These only switch on features of libraries that others use.
    const FOR_FEATURES: [&str; 2] = ["pq_sys", "flate2"];
    let code: String = sources("src").into_iter().map(|(_, text)| text).collect();
    let section = include_str!("../../Cargo.toml").lines().skip_while(|line| *line != "[dependencies]").skip(1);
    let lines = section.take_while(|line| !line.is_empty()).filter(|line| !line.contains("optional"));
    let names = lines.map(|line| line.split(' ').next().unwrap().replace("md-5", "md5").replace('-', "_"));
    let unused: Vec<_> =
        names.filter(|name| !code.contains(&format!("{name}::")) && !FOR_FEATURES.contains(&&**name)).collect();
    assert!(unused.is_empty(), "{unused:?}");
}
