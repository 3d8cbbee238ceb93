//! Checks on states, counts, facts, tables, order and requests, and remembering a value.

use casebook::project::validate;
use casebook::run::Outcome;

use crate::support::pages::Batch;
use crate::support::path;

#[test]
fn states_counts_and_the_title_are_checked() {
    let mut batch = Batch::default();
    batch.on("<title>Devices</title><button id=save disabled>Save</button><button aria-disabled=true>Send</button><h1>Heading</h1><select aria-label=Site><option>Oslo</select>
        <label><input type=checkbox checked> News</label><label><input type=checkbox> Ads</label><p hidden>Secret</p>
        <label>Id <input readonly></label><div>Name <input autofocus></div><a role=tab aria-selected=true>General</a>
        <ul><li class=active><a href=#>Home</a><li class=inactive><a href=#>Away</a></ul><p>Edit</p><button>Edit</button><button>Edit</button>
        <button onclick=\"fetch('/?delay=500').then(() => say('Error'))\">Try</button><script>later(300, () => save.disabled = false)</script>");
    for (state, has_it, lacks_it) in [
        ("enabled", "Save", "Send"),
        ("disabled", "Send", "Name"),
        ("checked", "News", "Ads"),
        ("unchecked", "Ads", "News"),
        ("read-only", "Id", "Name"),
        ("editable", "Name", "Id"),
        ("focused", "Name", "Id"),
        ("visible", "Heading", "Secret"),
        ("hidden", "Secret", "Save"),
        ("selected", "General", "Away"),
    ] {
        batch.fails(
            &format!("{{expect_state: {has_it}, value: {state}}}, {{expect_state: {lacks_it}, value: {state}}}"),
            lacks_it,
        );
    }
    batch
        .passes(
            "{expect_state: Home, value: selected}, {expect_state: Oslo, value: selected},
            {expect_count: Edit, value: 2}, {expect_count: css=li, value: '>1'}, expect_title: Devices",
        )
        .fails("{expect_state: Heading, value: enabled}", "not a control")
        .fails("{expect_count: Edit, value: '<=1'}", "shown 2 times, not at most 1")
        .fails("click: Try, {expect_count: Error, value: 0, timeout: 3s}", "shown 1 times")
        .fails("{expect_title: Device}", "is “Devices”")
        .warns("{expect_title: devices}", "letter case")
        .on("")
        .ends(Outcome::Blocked, "{expect_state: Save, value: hidden}", "blank")
        .run();
}

#[test]
fn a_value_is_checked_and_remembered_only_from_its_own_place() {
    Batch::default()
        .on("<title>Order 7</title><nav><a href=#>Status</a></nav><dl><dt>Status<dd>Not <b>Active</b><dt>Before<dd>Online</dl>
            <p>Plan: Pro, since May</p><p><b>Owner:</b> Ana<br><b>Guest:</b> Bo</p><label>Code <input value=00005></label>
            <div style=display:flex;gap:9px><span>Speed</span><span>100 Mbps</span><span>Limit</span><span>5</span></div>
            <div><b style=display:block>42</b><span>Alerts</span></div><label>Pin <input type=password value=1></label>
            <table><tr><td><input type=checkbox><td>dev-1<td>Router<td>Offline<tr><td><td>dev-2<td>Hub<td>Online</table>
            <article><h3>dev-3</h3><p>Lamp<p>State: Lit</article><p>Your order A-17 was placed</p>")
        .passes("{expect_field: Before, value: Online}, {expect_field: Plan, value: Pro}, {expect_field: Owner, value: Ana},
            {expect_field: Code, value: 00005}, {expect_field: Speed, value: 100 Mbps}, {expect_field: Alerts, value: 42},
            {expect_field: dev-1, value: Offline}, {expect_field: dev-3, value: Lit}, {expect_field: Status, value: Not Active}")
        .fails("{expect_field: Status, value: Online}", "is “Not Active”")
        .fails("{expect_field: Status, value: Active}", "is “Not Active”")
        .fails("{expect_field: Owner, value: Bo}", "is “Ana”")
        .fails("{expect_field: Speed, value: 5}", "is “100 Mbps”")
        .fails("{expect_field: dev-1, value: Online}", "is “Router Offline”")
        .warns("{expect_field: Speed, value: 100}", "only begins")
        .passes(r"{remember: a, from: Code}, {remember: b, from: Owner}, {remember: c, from: order, pattern: '[A-Z]-\d+'},
            {remember: d, source: title, pattern: 'r (\d)'}, {remember: e, pattern: 'Limit (\d+)'}, {remember: f, from: css=h3}, {remember: g, source: url, pattern: '^\w+'},
            {fill: Code, value: '${a} ${b} ${c} ${d} ${e} ${f} ${g}'}, {expect_value: Code, value: 00005 Ana A-17 7 5 dev-3 http}")
        .fails(r"{remember: a, from: Owner, pattern: '\d+'}", "does not show text that matches")
        .fails("{remember: a, from: Onwer}", "No visible field or text")
        .ends(Outcome::Blocked, "{remember: a, from: Pin}", "password field")
        .run();
}

#[test]
fn tables_lists_and_order_are_checked() {
    Batch::default()
        .on("<h2>Devices</h2><table><thead><tr><th>Name ▲<th>Site<th>Size<th>Seen<th>Price<th>Port</thead>
            <tr><td>Émile<td rowspan=2>Oslo<td>900 MB<td>31/01/2027<td>$1,200.50<td>10
            <tr><td>hub 2<td>1.2 GB<td>02/02/2027<td>$999<td>9 <button>Edit</button><tr hidden><td>gone
            <tr><td>Hub 10<td>Rome<td>2 GB<td>01/03/2027<td>-$5<td><input value=80><tfoot><tr><td>Total</table>
            <h2>Alarms</h2><div role=grid><div role=row><b role=columnheader>Level</b></div><div role=row><b role=gridcell>High</b></div></div>
            <h2>Events</h2><table><tr><th>At<th>What<tr><td colspan=2>No events</table><h2>Notes</h2><ul><li>Second<li>Third<ul><li>Inner</ul></ul>
            <div style=display:flex;flex-direction:row-reverse><p>Right</p><p>Left</p></div>")
        .passes("{expect_rows: 3, in: Devices}, {expect_rows: '>0', in: Alarms}, {expect_rows: 0, in: Events}, {expect_rows: 2, in: Notes}, {expect_rows: 1, nth: 2}")
        .fails("{expect_rows: 3}", "More than one table")
        .fails("{expect_rows: '>0', in: Events}", "has 0 rows, not at least 1")
        .passes("{expect_cell: Site, in: hub 2, value: Oslo}, {expect_cell: Size, in: hub 2, value: 1.2 GB}, {expect_cell: Port, nth: 2, value: 9},
            {expect_cell: Port, in: Rome, value: 80}, {expect_cell: Level, value: High}")
        .fails("{expect_cell: Site, in: Hub 10, value: Oslo}", "is “Rome”")
        .fails("{expect_cell: Site, value: Oslo}", "More than one row")
        .fails("{expect_cell: Sight, in: Rome, value: Oslo}", "No table has a column")
        .passes("{expect_sorted: Name, value: ascending}, {expect_sorted: Size, value: ascending}, {expect_sorted: Seen, value: ascending},
            {expect_sorted: Price, value: descending}")
        .fails("{expect_sorted: Size, value: descending}", "“1.2 GB” follows “900 MB”")
        .fails("{expect_sorted: Port, value: ascending}", "follows “10”")
        .fails("{expect_sorted: What, value: ascending}", "no values")
        .warns("{expect_sorted: Level, value: ascending}", "only the value")
        .passes("{expect_order: Second, then: [Third, Left, Right]}")
        .fails("{expect_order: Right, then: Left}", "another order")
        .fails("{expect_order: Second, then: [Fourth]}", "“Fourth” is not shown")
        .run();
}

#[test]
fn only_the_requests_of_the_last_action_count() {
    Batch::default()
        .on("<button onclick=\"later(200, () => fetch('/api/orders/7?status=201', {method: 'POST'}))\">Save</button>
            <button onclick=\"fetch('/api/stock?status=500')\">Stock</button><button>Quiet</button>")
        .passes("click: Save, expect_request: POST /api/orders/*, {expect_request: /api/orders/7, status: 201}, click: Stock, {expect_request: GET /api/stock, status: 5xx}")
        .fails("click: Stock, {expect_request: GET /api/stock}", ": 500")
        .fails("click: Save, {expect_request: PUT /api/orders/7}", "Nearest:  “POST http")
        .fails("click: Save, {expect_request: POST /api/*}", "made no request")
        .fails("click: Save, expect_request: /api/orders/7, click: Quiet, {expect_request: /api/orders/7}", "only before that action")
        .run();
}

#[test]
fn a_value_that_no_page_could_satisfy_is_refused_before_the_run() {
    for (step, words) in [
        ("viewport: 1920", "such as `1920x1400`"),
        ("expect_rows: many", "a count"),
        ("{expect_count: Edit, value: ''}", "needs `value`"),
        ("expect_options: Site", "`includes`"),
        ("{expect_request: GET /a, status: ok}", "a status"),
        ("{download: Export, min_size: big}", "a size"),
        ("{remember: id, pattern: '('}", "regular expression"),
        ("dialog: maybe", "accept, dismiss"),
    ] {
        let problems = validate(&path("c.yaml"), format!("steps: [{step}]").as_bytes()).unwrap_err();
        assert!(format!("{problems:?}").contains(words), "{step}: {problems:?}");
    }
}
