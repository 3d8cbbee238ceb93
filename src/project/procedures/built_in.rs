//! The procedures that Casebook brings. Each is parsed when it is first needed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use super::{ProcedureFile, read};

#[derive(rust_embed::Embed)]
#[folder = "src/project/procedures/built_in"]
struct Files;

struct Entry {
    file: Cow<'static, str>,
    parsed: OnceLock<ProcedureFile>,
}

/// A procedure's name is its file's, in whichever folder.
static BY_NAME: LazyLock<BTreeMap<String, Entry>> = LazyLock::new(|| {
    let entry = |file: Cow<'static, str>| {
        let name = file.rsplit('/').next()?.strip_suffix(".yaml")?.to_owned();
        Some((name, Entry { file, parsed: OnceLock::new() }))
    };
    Files::iter().filter_map(entry).collect()
});

pub fn names() -> impl Iterator<Item = &'static str> {
    BY_NAME.keys().map(String::as_str)
}

pub fn text(name: &str) -> Option<Cow<'static, [u8]>> {
    Some(Files::get(&BY_NAME.get(name)?.file)?.data)
}

pub fn get(name: &str) -> Option<&'static ProcedureFile> {
    let parse = || ProcedureFile { path: None, procedure: read(&text(name).unwrap_or_default(), name) };
    Some(BY_NAME.get(name)?.parsed.get_or_init(parse))
}
