//! Page rules, and `check_rules`.

use casebook::project::read_rule;
use casebook::run::{CaseResult, Outcome, Settings};

use crate::support::TempProject;
use crate::support::pages::{Batch, Pages};

const TIDY: &str = "<script>document.documentElement.lang = 'en'; document.title = 'Shop'</script>";

#[test]
fn a_rule_checks_texts_elements_counts_and_attributes_where_it_applies() {
    let rule = |checks: &str| format!("checks: [{checks}]");
    let mut batch = Batch::default();
    for (name, text) in [
        (
            "good",
            rule("text: Cart, no_text: NaN, element: Pay, no_element: css=.trace, {text: item, count: 2, in: Cart}"),
        ),
        ("framed", rule("text: Terms, {element: css=li, count: '>=3'}")),
        ("head", rule("{element: 'css=meta[name=robots]', hidden: true, attribute: content, value: no*}")),
        ("late", rule("text: Ready")),
        ("raw", rule("no_text: undefined")),
        ("two", rule("{element: css=h2, count: 1}")),
        ("rel", rule("{every: css=a, attribute: rel, value: '*noopener*'}")),
        ("hidden", rule("text: Debug")),
        ("mild", format!("severity: warning\n{}", rule("text: Imprint"))),
        ("elsewhere", format!("url: /shop/*\n{}", rule("text: Nothing"))),
        ("selector", rule("no_element: 'css=[['")),
    ] {
        batch.with_file(&format!("_rules/{name}.yaml"), text);
    }
    batch
        .serving("/frame", "<p>Terms<li>Third")
        .on("<meta name=robots content=noindex><section><h2>Cart</h2><li>An item<li>Another item</section>
             <section><h2>More</h2>Last item, by Undefined <button>Pay</button> <a href=/x rel=help>Help</a></section>
             <p hidden class=trace>Debug NaN</p><iframe src=/frame></iframe><script>later(500, () => say('Ready'))</script>")
        .passes("check_rules: [good, framed, head, late, elsewhere]")
        .fails("{check_rules: 'good, raw'}", "“undefined”: expected 0, found 1")
        .fails("{check_rules: two}", "expected 1, found 2: h2 “Cart”, h2 “More”")
        .fails("{check_rules: rel}", "link “Help” has `rel` “help”, not “*noopener*”")
        .fails("{check_rules: hidden}", "expected at least 1, found 0")
        .warns("{check_rules: mild}", "breaks the rule “mild”")
        .ends(Outcome::Inconclusive, "{check_rules: elsewhere}", "None of these rules applies")
        .ends(Outcome::Blocked, "{check_rules: selector}", "not a valid selector")
        .on("")
        .ends(Outcome::Blocked, "{check_rules: raw}", "The page is blank")
        .run();
}

#[test]
fn absence_is_not_proved_by_a_missing_region_a_banner_or_a_better_match_elsewhere() {
    let mut batch = Batch::default();
    for (name, check) in [
        ("text", "{no_text: NaN, in: Basket}"),
        ("every", "{every: css=a, attribute: rel, in: Basket}"),
        ("raw", "no_text: undefined"),
        ("inner", "{no_element: Delete, in: Cart}"),
        ("kept", "{no_text: Delete, in: More}, {no_element: Pay, in: Cart}"),
    ] {
        batch.with_file(&format!("_rules/{name}.yaml"), format!("checks: [{check}]"));
    }
    batch
        .on("<section><h2>Cart</h2><button>DELETE</button></section><section><h2>Old</h2><button>Delete</button></section>
             <section><h2>More</h2><button>Pay</button></section>")
        .fails("{check_rules: text}", "the page shows no such region")
        .fails("{check_rules: every}", "the page shows no such region")
        .fails("{check_rules: inner}", "expected 0, found 1")
        .passes("check_rules: kept")
        .on("<p>Total: undefined</p><div style='position: fixed; inset: 0; background: white'>We use cookies</div>")
        .fails("{check_rules: raw}", "expected 0, found 1: “Total: undefined”")
        .run();
}

#[test]
fn a_pattern_that_no_address_could_fit_is_refused() {
    for (url, fix) in [("https://shop.test", "end it with"), ("/cart, /orders", "as a list"), ("cart", "start it with")]
    {
        let problems = read_rule(format!("url: {url}\nchecks: [text: A]").as_bytes(), "r").unwrap_err();
        assert!(problems[0].fix.contains(fix), "{problems:?}");
    }
}

#[test]
fn the_built_in_rules_find_what_they_name_and_can_be_adapted() {
    let dot = "data:image/svg+xml,<svg xmlns=%22http://www.w3.org/2000/svg%22/>";
    Batch::default()
        .serving("/framed", "<input>")
        .with_file("_rules/quiet.yaml", "checks: [{audit: console, ignore: [Old * API]}]")
        .with_file("_rules/lenient.yaml", "checks: [{audit: accessibility, ignore: [image-alt, css=iframe, label]}]")
        .with_file("_rules/odd.yaml", "enabled: false\nchecks: [text: Never]")
        .on(&format!("{TIDY}<main><h1>Shop</h1><p><a href=/about>About</a></p><img alt=Dot src='{dot}'></main>"))
        .passes("{check_rules: all, timeout: 30s}")
        .on("<h1>Shop</h1><script>console.error('Old cart API'); fetch('/api?status=500')</script>")
        .fails("{check_rules: no_console_errors}", "Old cart API")
        .fails("{check_rules: no_failed_requests}", "/api?status=500: 500")
        .passes("check_rules: quiet")
        .passes("open: /framed, check_rules: [no_console_errors, no_failed_requests]")
        .on("<h1>Shop</h1><script>fetch('/api?cut=50').then(it => it.text()).catch(() => say('Lost'))</script>")
        .fails("expect_text: Lost, {check_rules: no_failed_requests}", "/api?cut=50: net::ERR_")
        .on("<h1>Shop</h1><script>fetch('/api?cut=60000').then(it => it.body.cancel()).then(() => say('Left'))</script>")
        .passes("expect_text: Left, check_rules: no_failed_requests")
        .on("<script>missing()</script>")
        .fails("{check_rules: no_console_errors}", "missing is not defined")
        .on("<h1>Shop</h1><img alt=Logo src=/logo.png>")
        .fails("{check_rules: no_broken_images}", "/logo.png (“Logo”) cannot be shown")
        .on("<h1>Shop</h1><img alt=Logo src=OTHER_SITE/logo.png>")
        .passes("check_rules: no_broken_images")
        .on(&format!("{TIDY}<h1 id=axe>Shop</h1><img src='{dot}'><iframe title=Form src=/framed></iframe>"))
        .fails(
            "{check_rules: accessibility, timeout: 30s}",
            "(image-alt): img\n    Form elements must have labels (label)",
        )
        .passes("{check_rules: lenient, timeout: 30s}")
        .run();
}

fn evidence(case: &CaseResult) -> Vec<&str> {
    case.steps.iter().flat_map(|step| &step.observations).flat_map(|it| &it.evidence).map(String::as_str).collect()
}

#[test]
fn links_are_asked_for_only_within_the_hosts_and_never_if_they_act() {
    let pages = Pages::serve(&[(
        "/",
        "<a href=/log/fine>Fine</a> <a href=/log/fine#part>Again</a> <a href='/log/gone?status=404'>Gone</a>
         <a href='/hop?to=%2Fend%3Fstatus%3D500'>Hop</a> <a href='/hop?to=OTHER_SITE/log/beyond'>Out</a>
         <a href=OTHER_SITE/log/foreign>Foreign</a> <a href=/log/bye>Sign out</a> <a href=/log/delete/3>x</a>
         <a href=mailto:a@example.com>Mail</a>",
    )]);
    let case = pages.run("check_rules: no_broken_links");
    let broken = [
        format!("link “Hop” to {}/hop?to=%2Fend%3Fstatus%3D500: 500", pages.url),
        format!("link “Gone” to {}/log/gone?status=404: 404", pages.url),
    ];
    assert_eq!(evidence(&case), broken, "{case:#?}");
    let mut asked = pages.log();
    asked.sort();
    assert_eq!(asked, ["fine", "gone", "gone"]);
}

#[test]
fn a_check_that_times_out_hides_no_violation_and_closes_no_finding() {
    let pages = Pages::serve(&[("/", "<a href='/a?delay=9000'>Slow</a> <a href='/b?status=404'>Gone</a>")]);
    let project = TempProject::with(&[
        ("_rules/both.yaml", "checks: [text: Imprint, audit: links, no_text: Slow]"),
        ("_rules/mild.yaml", "severity: warning\nchecks: [audit: links]"),
        ("_rules/open.yaml", "checks: [text: Slow, {audit: links, ignore: ['404']}]"),
    ]);
    for rule in ["both", "mild", "open"] {
        project.write(&format!("{rule}.yaml"), format!("steps: [open: /, {{check_rules: {rule}, timeout: 2s}}]"));
    }
    let cases = pages.run_project(&project, &["both.yaml", "mild.yaml", "open.yaml"], Settings::default());
    let ends = [0, 1, 2].map(|at| (cases[at].verdict, evidence(&cases[at]).len()));
    assert_eq!(ends, [(Outcome::Failed, 3), (Outcome::Inconclusive, 1), (Outcome::Inconclusive, 0)], "{cases:#?}");
    assert!(cases.iter().all(|case| case.message.contains("not wholly checked")), "{cases:#?}");
    assert!(cases[2].steps[1].observations.is_empty());
}

#[test]
fn a_finding_is_the_same_for_other_ids_and_queries_and_holds_no_secret() {
    let page = "<h1>Order</h1><script>console.error('Refused hunter2-hunter2')</script>";
    let pages = Pages::serve(&[("/orders/7", page), ("/orders/81", page), ("/cart", page)]);
    let project = TempProject::with(&[]);
    let files = ["a.yaml", "b.yaml", "c.yaml"];
    for (file, path) in files.into_iter().zip(["/orders/7?tab=1", "/orders/81", "/cart"]) {
        let steps = format!("steps: [open: '{path}', check_rules: no_console_errors]");
        project.write(file, format!("credentials: {{password: hunter2-hunter2}}\n{steps}"));
    }
    let cases = pages.run_project(&project, &files, Settings::default());
    let [first, second, cart] = [0, 1, 2].map(|at| &cases[at].steps[1].observations[0]);
    assert!(first == second && first.key != cart.key && first.place.ends_with("/orders/*"), "{cases:#?}");
    assert_eq!(first.evidence, ["Refused •••"]);
}

#[test]
fn an_address_pattern_counts_the_host_the_query_and_the_fragment_only_if_it_has_them() {
    let url = "https://shop.test/caf%C3%A9/7?tab=2#/lines".parse().unwrap();
    let applies =
        |keys: &str| read_rule(format!("{keys}\nchecks: [text: A]").as_bytes(), "r").unwrap().applies_to(&url);
    for keys in ["", "url: /café/*", "url: [/a, '*/7']", "url: https://*.test/*", "url: /*?tab=*", "url: '/*#/lines'"]
    {
        assert!(applies(keys), "{keys}");
    }
    for keys in ["url: /café", "url: http://shop.test/*", "url: /*?tab=1", "except: /café/*"] {
        assert!(!applies(keys), "{keys}");
    }
}

#[test]
fn check_names_the_line_and_the_fix_of_a_bad_rule_and_the_step_that_names_one() {
    let project = TempProject::with(&[
        (
            "a.yaml",
            "steps:\n  - check_rules: all\n  - check_rules: [accessibility, acessibility]\n  - check_rules: off\n",
        ),
        ("_rules/off.yaml", "enabled: false\nchecks: [text: A]\n"),
        ("_rules/empty.yaml", "chekcs: [text: A]\n"),
        (
            "_rules/bad.yaml",
            "severity: grave\nurl: shop\nchecks:\n  - txet: A\n  - {text: A, cuont: 2}\n  - {text: A, no_text: B}\n  \
             - every: css=a\n  - audit: speling\n  - {element: A, count: many}\n",
        ),
    ]);
    let checked = project.casebook(&["check"]);
    assert_eq!(checked.code, 2);
    for told in [
        "a.yaml:3: step 2: the rule `acessibility` does not exist\n  fix: write `accessibility`",
        "a.yaml:4: step 3: the rule `off` is disabled",
        "empty.yaml:1: a rule has no key `chekcs`\n  fix: write `checks`",
        "bad.yaml:1: `severity` cannot be `grave`",
        "bad.yaml:2: no address fits `shop`",
        "bad.yaml:4: this check does not say what to check\n  fix: write `text`",
        "bad.yaml:5: `text` takes no `cuont`\n  fix: write `count`",
        "bad.yaml:6: `text` takes no `no_text`\n  fix: start a new check",
        "bad.yaml:7: this check needs `attribute`",
        "bad.yaml:8: `audit` cannot be `speling`",
        "bad.yaml:9: `count` cannot be `many`",
    ] {
        assert!(checked.stdout.contains(told), "{told}\n{}", checked.stdout);
    }
    assert!(!checked.stdout.contains("step 1"), "{}", checked.stdout);
}

#[test]
fn all_does_not_pass_without_the_rules_in_a_subfolder() {
    let rules = TempProject::with(&[("_rules/shop/polite.yaml", "checks: [text: Please]")]).open().rules();
    let refused = rules.chosen("all").into_iter().find_map(Result::err).unwrap();
    assert!(refused.fault.contains("_rules/shop:1: rules in a subfolder are not read"), "{refused}");
}

#[test]
fn rules_are_kept_only_with_a_caveat_by_an_error_page_or_one_that_waits_and_not_by_one_that_is_left() {
    let pages = Pages::serve(&[
        ("/", r#"<button onclick="fetch('/api?delay=9000&status=500')">Save</button>"#),
        ("/loading", "Loading<script>fetch('/api?delay=9000')</script>"),
        ("/leaving", "<button onclick=\"later(1500, () => location = '/imprint')\">Go</button>"),
        ("/imprint", "Imprint"),
    ]);
    let project = TempProject::with(&[
        ("_rules/raw.yaml", "checks: [no_text: undefined]"),
        ("_rules/legal.yaml", "checks: [text: Imprint]"),
        ("a.yaml", "steps: [open: '/?status=404', check_rules: raw]"),
        ("b.yaml", "steps: [click: Save, {check_rules: no_failed_requests, timeout: 2s}]"),
        ("c.yaml", "steps: [open: /loading, {check_rules: raw, timeout: 2s}]"),
        ("d.yaml", "steps: [open: /leaving, click: Go, {check_rules: legal, timeout: 30s}]"),
    ]);
    let cases = pages.run_project(&project, &["a.yaml", "b.yaml", "c.yaml", "d.yaml"], Settings::default());
    let steps = [0, 1, 2, 3].map(|at| cases[at].steps.last().unwrap());
    let outcomes = [Outcome::Passed, Outcome::Inconclusive, Outcome::Warning, Outcome::Inconclusive];
    assert_eq!(steps.map(|step| step.outcome), outcomes, "{steps:#?}");
    let caveats = steps.map(|step| step.observations.iter().map(|it| it.caveats.join(", ")).collect::<Vec<_>>());
    let waits = format!("Waits for {}/api", pages.url.trim_start_matches("http://"));
    assert_eq!(caveats, [vec!["Status 404"], vec![&waits], vec![&waits], vec![]], "{steps:#?}");
}

#[test]
fn rules_see_faults_in_less_common_markup_and_none_in_a_fade() {
    let far = "<div style='height: 4000px'></div>";
    let fade = "<html lang=en><title>A</title><style>@keyframes in { from { opacity: 0 } }</style>A<p style='animation: in 8s steps(9, start)'>Hi</p>";
    let pages = [
        (
            "/skipped",
            &*format!("A{far}<section style='content-visibility: auto'><p>Price undefined</p></section>"),
            "raw",
            Outcome::Failed,
        ),
        ("/twice", "<button aria-label=Close>x</button><button>Close</button>", "one", Outcome::Failed),
        ("/once", "<section aria-labelledby=a><h2 id=a>Close</h2></section>", "one", Outcome::Passed),
        (
            "/picture",
            "A<picture><source srcset='/a?status=404'><img alt=Logo></picture>",
            "no_broken_images",
            Outcome::Failed,
        ),
        (
            "/drawing",
            "A<svg><a href='/a?status=404'><text y=20>Go</text></a></svg>",
            "no_broken_links",
            Outcome::Failed,
        ),
        ("/word", "<a href='/presets?status=404'>Presets</a>", "no_broken_links", Outcome::Failed),
        (
            "/boxed",
            "<html lang=en><title>A</title>A<iframe title=B sandbox=allow-scripts src=/picture.html></iframe>",
            "accessibility",
            Outcome::Failed,
        ),
        ("/fade", fade, "accessibility", Outcome::Passed),
    ];
    let project = TempProject::with(&[
        ("_rules/raw.yaml", "checks: [no_text: undefined]"),
        ("_rules/one.yaml", "checks: [{element: Close, count: 1}]"),
    ]);
    let files = pages.map(|(path, _, rule, _)| {
        project.write(&format!("{}.yaml", &path[1..]), format!("steps: [open: {path}, check_rules: {rule}]"));
        format!("{}.yaml", &path[1..])
    });
    let served = [&pages.map(|(path, page, ..)| (path, page))[..], &[("/picture.html", "<button></button>")]].concat();
    let cases = Pages::serve(&served).run_project(&project, &files.each_ref().map(String::as_str), Settings::default());
    cases.iter().zip(pages).for_each(|(case, (.., verdict))| assert_eq!(case.verdict, verdict, "{case:#?}"));
}

#[test]
fn the_command_heeds_the_environments_hosts_and_retries() {
    let pages = Pages::serve(&[("/", "A<img src='OTHER_SITE/logo?status=404'>")]);
    let other = pages.url.replace("127.0.0.1", "localhost");
    let project = TempProject::with(&[
        (
            "casebook.yaml",
            &format!("environments: {{demo: {{base_url: '{}', hosts: ['{other}'], retries: 1}}}}", pages.url),
        ),
        ("a.yaml", "steps: [check_rules: no_broken_images]"),
        ("b.yaml", "steps: [{http: GET /count, expect: {body: '2'}}]"),
    ]);
    assert_eq!(["a.yaml", "b.yaml"].map(|file| project.casebook(&["run", file]).code), [1, 0]);
}
