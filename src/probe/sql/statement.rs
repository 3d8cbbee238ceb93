//! Turns the references in SQL into parameters. A value never becomes part of the text.

use std::sync::LazyLock;

use regex::Regex;

use crate::probe::{Error, Result};
use crate::project::Dialect;

#[derive(Debug, PartialEq, Eq)]
pub struct Statement {
    pub(super) text: String,
    pub(super) parameters: Vec<String>,
}

fn tokens(dialect: Dialect) -> &'static Regex {
    fn with(comment: &str, string: &str, name: &str) -> Regex {
        let reference = r"\$\$\{|\$\{[^}]*\}|\{[\w.-]+\}";
        Regex::new(&format!("(?s)(?<comment>{comment})|(?<string>{string})|(?<name>{name})|{reference}"))
            .expect("the pattern is valid")
    }
    static POSTGRES: LazyLock<Regex> =
        LazyLock::new(|| with(r"--[^\n]*|/\*.*?\*/", r"\b[Ee]'(?:[^'\\]|''|\\.)*'|'(?:[^']|'')*'", r#""[^"]*""#));
    static MYSQL: LazyLock<Regex> = LazyLock::new(|| {
        with(r"(?:#|--[ \t])[^\n]*|/\*.*?\*/", r#"'(?:[^'\\]|''|\\.)*'|"(?:[^"\\]|""|\\.)*""#, "`[^`]*`")
    });
    match dialect {
        Dialect::Postgres => &POSTGRES,
        Dialect::Mysql => &MYSQL,
    }
}

impl Statement {
    /// A reference becomes a parameter, and so does a whole string that holds one, such as `'%${name}%'`.
    pub(super) fn bind(sql: &str, dialect: Dialect, expand: &dyn Fn(&str) -> Result<String>) -> Result<Self> {
        let mut statement = Self { text: String::new(), parameters: Vec::new() };
        let mut copied = 0;
        for found in tokens(dialect).captures_iter(sql) {
            let (token, is) = (found.get_match(), |kind| found.name(kind).is_some());
            let written = token.as_str();
            statement.text += &sql[copied..token.start()];
            copied = token.end();
            if written == "$${" {
                statement.text += "${";
            } else if is("comment") || expand(written)? == written {
                statement.text += written;
            } else if is("name") {
                let fault = format!("{written} is a name, and a variable can only be a value. Use single quotes.");
                return Err(Error::Blocked(fault));
            } else {
                let template = if is("string") { unquoted(written, dialect)? } else { written.to_owned() };
                statement.parameters.push(expand(&template)?);
                statement.text += &match dialect {
                    Dialect::Postgres => format!("${} ", statement.parameters.len()),
                    Dialect::Mysql => "? ".to_owned(),
                };
            }
        }
        statement.text += &sql[copied..];
        Ok(statement)
    }

    /// A read-only transaction stops what changes rows. This stops the rest: settings, files and programs.
    pub(super) fn is_query(&self) -> bool {
        static QUERY: LazyLock<Regex> = LazyLock::new(|| {
            // MySQL runs what a comment holds after `/*!` or `/*M!`.
            let skipped = r"[\s(]|(?:--|#)[^\n\r]*\r?\n|/\*[^!M*](?:[^*/]|\*+[^*/]|/+[^*/])*\*+/";
            Regex::new(&format!(r"^(?:{skipped})*(?i-u:select|with|values|table|show|explain|describe|desc)\b"))
                .expect("the pattern is valid")
        });
        static FILE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?is)into.*(outfile|dumpfile)").expect("the pattern is valid"));
        QUERY.is_match(&self.text) && !FILE.is_match(&self.text)
    }
}

fn unquoted(string: &str, dialect: Dialect) -> Result<String> {
    let quoted = string.trim_start_matches(['E', 'e']);
    if string.contains('\\') && (dialect == Dialect::Mysql || quoted != string) {
        return Err(Error::Blocked(format!("{string} has both a variable and a backslash. Join them with `concat`.")));
    }
    let quote = &quoted[..1];
    Ok(quoted[1..quoted.len() - 1].replace(&quote.repeat(2), quote))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn bind(sql: &str, dialect: Dialect, value: &str) -> Result<Statement> {
        Statement::bind(sql, dialect, &|text| Ok(text.replace("${a}", "{a}").replace("{a}", value)))
    }

    #[test]
    fn references_become_parameters_wherever_a_value_can_stand() {
        let sql = "SELECT '{1,2}', 'it''s %${a}%' -- ${a}'\n WHERE x = ${a} AND y = {a}";
        let Statement { text, parameters } = bind(sql, Dialect::Postgres, "v").unwrap();
        assert_eq!(text, "SELECT '{1,2}', $1  -- ${a}'\n WHERE x = $2  AND y = $3 ");
        assert_eq!(parameters, ["it's %v%", "v", "v"]);
        assert_eq!(bind(r#"SELECT 'a\'', "${a}""#, Dialect::Mysql, "v").unwrap().text, r"SELECT 'a\'', ? ");
        assert!(bind(r#"SELECT * FROM "${a}""#, Dialect::Postgres, "v").is_err());
    }

    #[test]
    fn only_queries_count_as_queries() {
        let is_query = |sql: &str| Statement { text: sql.into(), parameters: Vec::new() }.is_query();
        assert!(["select 1", "-- why\n/* a/b * c */ (SELECT 1)", "SHOW TABLES"].into_iter().all(is_query));
        let others =
            ["DELETE FROM t", "/*! DROP TABLE t -- */ select", "/* /* */ select */ COPY t TO 'f'", "selection"];
        assert!(!others.into_iter().any(is_query) && !is_query("SELECT 1 INTO/**/OUTFILE 'f'"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_value_reaches_the_text(sql in r#"(\$\{a\}|\{a\}|['"`\\ \n#$e]|--|/\*|\*/){0,14}"#, value in "§[ -~]{0,8}") {
            for statement in [Dialect::Postgres, Dialect::Mysql].map(|it| bind(&sql, it, &value)).into_iter().flatten() {
                prop_assert!(!statement.text.contains('§'));
            }
        }
    }
}
