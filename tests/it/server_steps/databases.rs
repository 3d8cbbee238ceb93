use casebook::run::Outcome::{Blocked, Failed, Inconclusive, Passed};

use super::{SECRET, Story, project_in, tell};
use crate::support::daemons::Daemon;
use crate::support::nginx::free_port;
use crate::support::site::new_database;

/// What holds for both kinds. `main` is read-only, and `admin` is the same database, writable.
fn holds_for_both(account: &str, own: &[Story<'_>]) {
    let common = [
        (
            "{db_query: 'CREATE TABLE orders (id int, name text, total decimal(8, 2), day date, note text)', database: admin},
             {db_query: \"INSERT INTO orders VALUES (1, 'Ann', 10.50, '2030-01-31', NULL), (2, ${odd}, 3, '2030-02-01', '007')\",
              database: admin, expect: {rows: 2}}",
            Passed,
            "",
        ),
        (
            "{db_query: 'SELECT * FROM orders WHERE id = ${id} AND day < ${day}', database: main, remember: {total: total},
              expect: {rows: 1, name: Ann, total: 10.5, day: 2030-01-31, note: null}}, {compare: '${total}', equals: 10.5, contains: '.50'}",
            Passed,
            "",
        ),
        (
            "{type: db_query, query: SELECT * FROM orders ORDER BY id, database: main,
              expect: {rows: '>1', id: [1, 2], total: {greater_than: 0}, '$[1].note': 007, '$[1].name': '${odd}'}},
             {db_query: \"SELECT id FROM orders WHERE name = '${odd}' AND name LIKE '%${odd}%'\", database: main, expect: {id: 2}}",
            Passed,
            "",
        ),
        ("{db_query: SELECT * FROM orders, database: main, expect: {name: Ann}}", Failed, "OR"),
        ("{db_query: SELECT * FROM orders WHERE id = 9, database: main, expect: {name: {not_equals: Ann}}}", Failed, "nothing"),
        ("{db_query: SELECT * FROM orders, database: main, expect: {nmae: {exists: false}}}", Failed, "no column `nmae`"),
        ("{db_query: SELECT * FROM orders, database: main, expect: {rows: 0}}", Failed, "Found:    2"),
        ("{db_query: SELECT * FROM missing, database: main}", Failed, "missing"),
        ("{db_query: 'SELECT id, id FROM orders', database: main}", Blocked, "Two columns"),
        ("{db_query: SELECT 1, database: main, expected: The order is stored}", Inconclusive, "Nothing could judge"),
        ("{db_query: DELETE FROM orders, database: main}", Blocked, "read-only"),
        ("{db_query: DROP TABLE orders, database: main}", Blocked, "read-only"),
        ("{db_query: SELECT wipe(), database: main}", Blocked, "read-only"),
        ("{db_query: SELECT 1; COMMIT; DELETE FROM orders, database: main}", Failed, "refused"),
        ("{db_query: SELECT count(*) AS n FROM orders, database: main, expect: {n: 2}}", Passed, ""),
        ("db_query: SELECT 1", Blocked, "admin, down, main"),
        ("{db_query: SELECT 1, database: down}", Blocked, "could not be reached"),
        ("{type: db_query, action: Check the database}", Blocked, "no SQL"),
    ];
    let scheme = account.split([':', '\'']).nth(2).unwrap();
    let project = project_in(&format!(
        "databases: {{main: {{{account}}}, admin: {{{account}, writable: true}}, down: '{scheme}://qa@127.0.0.1:{}/a'}},
         variables: {{id: 1, day: 2031-01-01, odd: \"x' OR '1'='1\"}}",
        free_port()
    ));
    tell(&project, &[&common[..1], own, &common[1..]].concat());
}

#[test]
fn postgres_is_queried_with_parameters_and_not_changed() {
    holds_for_both(
        &format!("url: '{}'", new_database("template0")),
        &[
            ("{db_query: \"CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM orders RETURNING 1' LANGUAGE sql\", database: admin}", Passed, ""),
            (
                "{db_query: \"SELECT true AS b, '{\\\"a\\\": [1]}'::jsonb AS j, ${id}::int * interval '1 day' AS i, ARRAY[1, 2] AS l\",
                  database: main, expect: {b: true, '$[0].j.a[0]': 1, i: 1 day, l: '{1,2}'}},
                 {db_query: SHOW transaction_read_only, database: main, expect: {transaction_read_only: on}},
                 {db_query: UPDATE orders SET id = 1 WHERE id = 1 RETURNING name, database: admin, expect: {name: Ann}}",
                Passed,
                "",
            ),
            ("{db_query: WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone, database: main}", Blocked, "read-only"),
            ("{db_query: \"SELECT set_config('transaction_read_only', 'off', true), wipe()\", database: main}", Failed, "refused"),
            ("{db_query: 'SELECT generate_series(1, 100000)', database: main}", Blocked, "more than 10000 rows"),
            ("{db_query: SELECT pg_sleep(60), database: main, timeout: 200ms}", Failed, ""),
        ],
    );
}

#[test]
fn mariadb_is_queried_with_parameters_and_not_changed() {
    let server = Daemon::mariadb(SECRET);
    let file = server.folder.path().join("out");
    holds_for_both(
        &format!("url: 'mysql://qa@127.0.0.1:{}/shop', password: '${{secrets.PW}}'", server.port),
        &[
            ("{db_query: CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM orders; RETURN 1; END, database: admin}", Passed, ""),
            (
                "{db_query: \"SELECT CAST('2030-01-31' AS DATETIME) AS d, TIME('08:05') AS t, x'ff00' AS b, @@max_statement_time AS s\",
                  database: main, expect: {d: '2030-01-31 00:00:00', t: '08:05:00', b: '0xFF00', s: 10}}",
                Passed,
                "",
            ),
            (&format!("{{db_query: SELECT 1 INTO OUTFILE '{}', database: main}}", file.display()), Blocked, "read-only"),
            ("{db_query: SET STATEMENT tx_read_only = 0 FOR DELETE FROM orders, database: main}", Blocked, "read-only"),
            ("{db_query: SELECT * FROM seq_1_to_100000, database: main}", Blocked, "more than 10000 rows"),
            ("{db_query: SELECT sleep(60) FROM orders, database: main, timeout: 200ms}", Failed, ""),
        ],
    );
    assert!(!file.exists());
}
