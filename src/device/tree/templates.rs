//! The built-in trees, put together from the parts in `templates/`.
//!
//! A part lists objects, each with its parameters indented below it as `Name type access value`. `{1,2}` in an
//! object's path makes several, and `|` parts their values, which repeat if there are too few.

use std::sync::OnceLock;

use super::Tree;
use crate::case::Problem;
use crate::project::{Project, ProjectPath};

const GATEWAY: &str = include_str!("templates/gateway.txt");
const FIBER: &str = include_str!("templates/fiber.txt");
const PARTS: [&[&str]; 5] = [
    &[GATEWAY, FIBER],
    &[GATEWAY, include_str!("templates/cellular.txt")],
    &[GATEWAY, FIBER, include_str!("templates/data_elements.txt")],
    &[GATEWAY, FIBER, include_str!("templates/multi_ap.txt")],
    &[include_str!("templates/tr098.txt")],
];

impl Tree {
    /// The first is the default.
    pub const TEMPLATES: [&str; 5] =
        ["181.xml", "181-cellular.xml", "181-mesh-de.xml", "181-mesh-multiap.xml", "098.xml"];
    pub const FOLDER: &str = "_trees";

    pub fn template(name: &str) -> Option<Self> {
        static TREES: [OnceLock<Tree>; PARTS.len()] = [const { OnceLock::new() }; PARTS.len()];
        let at = Self::TEMPLATES.iter().position(|template| *template == name)?;
        Some(TREES[at].get_or_init(|| of_parts(PARTS[at])).clone())
    }

    /// What a `tree_file` names: the project's file, else the template.
    pub fn named(project: &Project, name: &str) -> Result<Self, Problem> {
        let path = ProjectPath::parse(&format!("{}/{name}", Self::FOLDER)).ok().filter(|path| project.exists(path));
        let Some(path) = path else {
            let fix = format!("put it under {}/, or name one of {}", Self::FOLDER, Self::TEMPLATES.join(", "));
            return Self::template(name).ok_or_else(|| Problem::new(0, format!("there is no tree `{name}`"), fix));
        };
        let tree = project.read(&path).map_err(|error| error.into_problems().remove(0)).and_then(|it| Self::read(&it));
        tree.map_err(|it| Problem::new(0, format!("{path}:{}: {it}", it.line.max(1)), it.fix))
    }
}

fn of_parts(parts: &[&str]) -> Tree {
    let (mut tree, mut objects) = (Tree::default(), Vec::new());
    for line in parts.iter().flat_map(|part| part.lines()).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let mut words = line.trim().splitn(4, ' ');
        let name = words.next().unwrap_or_default();
        let added = if line.starts_with(' ') {
            let (kind, access) = (words.next(), words.next());
            let mut values = objects.iter().zip(words.next().unwrap_or_default().split('|').cycle());
            values.try_for_each(|(object, value)| tree.add(&format!("{object}{name}"), kind, value.trim(), access))
        } else {
            objects = expanded(name);
            let access = words.next().or(Some("ro"));
            objects.iter().try_for_each(|object| tree.add(object, None, "", access))
        };
        added.expect("the templates are valid");
    }
    let tables: Vec<String> = tree.under("").filter(|it| it.is_object()).map(|it| it.path.to_owned()).collect();
    tables.iter().for_each(|table| tree.recount(table));
    tree
}

fn expanded(path: &str) -> Vec<String> {
    let Some((before, (numbers, after))) = path.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?))) else {
        return vec![path.to_owned()];
    };
    let numbers = numbers.split(',').map(|number| if number == "i" { super::ANY_ROW } else { number });
    numbers.flat_map(|number| expanded(after).into_iter().map(move |rest| format!("{before}{number}{rest}"))).collect()
}
