use serde_json::json;

use crate::support::site::TestSite;

const ROUTE: &str = "/api/tests/a.yaml/attachments";

#[tokio::test]
async fn an_attachment_is_replaced_by_name_and_never_served_as_a_page() {
    let site = TestSite::with(&[("a.yaml", "title: A\n")]);
    let ana = site.api("Ana");
    let first = ana.upload(ROUTE, "../../évil<b>.html", "<script>1</script>").await.json();
    assert_eq!(
        (&first["attachments"][0]["name"], &first["attachments"][0]["replaced"]),
        (&json!("évil_b_.html"), &json!(false))
    );
    assert_eq!(
        ana.upload(ROUTE, "évil_b_.html", "<script>2</script>").await.json()["attachments"][0]["replaced"],
        true
    );

    let served = site.api("Vic").get(&format!("{ROUTE}/évil_b_.html")).await;
    assert_eq!(
        (served.text.as_str(), served.header("content-type")),
        ("<script>2</script>", "application/octet-stream")
    );
    assert!(
        served.header("content-disposition").starts_with("attachment")
            && served.header("x-content-type-options") == "nosniff"
    );

    assert_eq!(ana.delete(&format!("{ROUTE}/évil_b_.html")).await.status, 204);
    assert_eq!(ana.get(ROUTE).await.json(), json!({"attachments": []}));
    assert_eq!(std::fs::read_dir(site.data.path().join("attachments")).unwrap().count(), 0);
}

#[tokio::test]
async fn twenty_megabytes_are_the_most() {
    let site = TestSite::with(&[("a.yaml", "title: A\n")]);
    let ana = site.api("Ana");
    assert_eq!(ana.upload(ROUTE, "full.bin", vec![7; 20 << 20]).await.status, 201);
    assert_eq!(ana.upload(ROUTE, "full.bin", vec![8; (20 << 20) + 1]).await.status, 413);
    assert_eq!(ana.get(ROUTE).await.json()["attachments"][0]["size"], 20 << 20);
}
