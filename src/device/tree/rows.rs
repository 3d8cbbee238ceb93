//! Adds and deletes the rows of tables, and keeps each table's `…NumberOfEntries` right.

use std::net::Ipv4Addr;

use super::{ANY_ROW, Entry, Fault, MOST_ENTRIES, Tree, is_row, last_name, object, parent, shape_of, under};

const COUNTER: &str = "NumberOfEntries";

impl Tree {
    pub fn is_table(&self, path: &str) -> bool {
        let table = object(path);
        self.entries.contains_key(table.as_str()) && self.could_contain(&format!("{table}{ANY_ROW}."))
    }

    /// The numbers of a table's rows, rising.
    pub fn rows(&self, table: &str) -> Vec<u32> {
        let table = object(table);
        let number = |path: &str| path[table.len()..].strip_suffix('.')?.parse().ok();
        let mut rows: Vec<u32> = self.under(&table).filter_map(|it| number(it.path)).collect();
        rows.sort_unstable();
        rows
    }

    /// Adds a row like the table's first, with addresses and names of its own, and gives its number.
    pub fn add_instance(&mut self, table: &str) -> Result<u32, Fault> {
        let number = self.next_number(table)?;
        self.add_row(&object(table), number, true)?;
        Ok(number)
    }

    /// Adds a row with empty values, as AddObject does.
    pub fn add_blank_instance(&mut self, table: &str) -> Result<u32, Fault> {
        let number = self.next_number(table)?;
        self.add_row(&object(table), number, false)?;
        Ok(number)
    }

    /// Deletes a row, any other object or a single parameter.
    pub fn delete_object(&mut self, path: &str) -> Result<(), Fault> {
        let path = if self.entries.contains_key(path) { path.to_owned() } else { object(path) };
        let doomed: Vec<_> = under(&self.entries, &path).map(|(path, _)| path.clone()).collect();
        let holder = parent(&path).filter(|_| !doomed.is_empty()).ok_or_else(|| Fault::lacking(&path))?;
        doomed.iter().for_each(|path| drop(self.entries.remove(path)));
        if let Some(number) = last_name(&path).parse::<u32>().ok().filter(|_| is_row(&path)) {
            let highest = self.numbered.entry(holder.to_owned()).or_default();
            *highest = number.max(*highest);
            self.recount(holder);
        }
        Ok(())
    }

    /// Keeps a table's first rows, and tells how many it has now.
    pub fn limit_instances(&mut self, table: &str, most: usize) -> Result<usize, Fault> {
        self.next_number(table)?;
        let rows = self.rows(table);
        for row in rows.iter().skip(most) {
            self.delete_object(&format!("{}{row}.", object(table)))?;
        }
        Ok(rows.len().min(most))
    }

    fn next_number(&self, table: &str) -> Result<u32, Fault> {
        if !self.is_table(table) {
            return Err(Fault::new(Fault::INVALID_NAME, format!("the tree has no table `{}`", object(table))));
        }
        let highest = self.rows(table).pop().max(self.numbered.get(&object(table)).copied()).unwrap_or(0);
        highest.checked_add(1).ok_or_else(full)
    }

    /// Adds the rows on the way to a path, each of which must be its table's next.
    pub(super) fn add_rows_to(&mut self, path: &str) -> Result<(), Fault> {
        let above = path.match_indices('.').map(|(at, _)| &path[..=at]);
        let lacking: Vec<&str> = above.filter(|it| is_row(it) && !self.entries.contains_key(*it)).collect();
        let mut added = Vec::new();
        for row in lacking {
            let table = parent(row).unwrap_or_default();
            let next = self.rows(table).pop().unwrap_or(0).saturating_add(1);
            if last_name(row) != next.to_string() {
                return Err(Fault::new(
                    Fault::INVALID_NAME,
                    format!("the tree has no `{row}`; the next row is {next}"),
                ));
            }
            added.push((table, next));
        }
        added.into_iter().try_for_each(|(table, number)| self.add_row(table, number, true))
    }

    fn add_row(&mut self, table: &str, number: u32, has_values: bool) -> Result<(), Fault> {
        if self.entries.len() >= MOST_ENTRIES {
            return Err(full());
        }
        let (row, shapes) = (format!("{table}{number}."), self.shapes.clone());
        let shape = shape_of(&row);
        for (path, entry) in under(&shapes, &shape).filter(|(path, _)| !path[shape.len()..].contains(ANY_ROW)) {
            let name = &path[shape.len()..];
            let value = match name {
                "Alias" => format!("cpe-{number}"),
                _ if has_values && !name.ends_with(COUNTER) => made_unique(&row, name, &entry.value),
                _ if path.ends_with('.') => String::new(),
                _ => entry.kind.blank().to_owned(),
            };
            self.put(&format!("{row}{name}"), Entry { value: value.into(), ..entry.clone() });
        }
        self.recount(table);
        Ok(())
    }

    pub(in crate::device) fn recount(&mut self, table: &str) {
        let count = self.rows(table).len().to_string();
        if let Some(counter) = self.entries.get_mut(format!("{}{COUNTER}", table.trim_end_matches('.')).as_str()) {
            counter.value = count.into();
        }
    }

    /// Files do not say which empty objects are tables, but a counter or the right to add a row does.
    pub(super) fn find_empty_tables(&mut self) {
        let is_empty_table = |(path, entry): &(&std::sync::Arc<str>, &Entry)| {
            let is_counted = || self.entries.contains_key(format!("{}{COUNTER}", path.trim_end_matches('.')).as_str());
            path.ends_with('.')
                && !is_row(path)
                && self.under(path).nth(1).is_none()
                && (entry.writable || is_counted())
        };
        let tables: Vec<_> = self.entries.iter().filter(is_empty_table).map(|(a, b)| (a.clone(), b.clone())).collect();
        tables.into_iter().for_each(|(table, entry)| self.put(&format!("{table}{ANY_ROW}."), entry));
    }
}

fn full() -> Fault {
    Fault::new(Fault::RESOURCES_EXCEEDED, "the tree has no room for another row")
}

/// A portal would take two clients with one address for the same.
fn made_unique(row: &str, name: &str, value: &str) -> String {
    let number: u32 = last_name(row).parse().unwrap_or(0);
    let is_mac = value.len() == 17 && value.split(':').count() == 6;
    match (name, value.parse::<Ipv4Addr>()) {
        _ if is_mac => {
            let hash = blake3::hash(row.as_bytes());
            hash.as_bytes()[..5].iter().fold("02".to_owned(), |mac, byte| format!("{mac}:{byte:02X}"))
        }
        ("IPAddress", Ok(first)) => {
            Ipv4Addr::from_bits(first.to_bits().wrapping_add(number).wrapping_sub(1)).to_string()
        }
        ("HostName" | "Hostname" | "Name" | "SerialNumber", _) if !value.is_empty() => format!("{value}-{number}"),
        _ => value.to_owned(),
    }
}
