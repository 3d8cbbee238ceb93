use casebook::web::routes;
use serde_json::Value;

use crate::support::site::TestSite;

fn references(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(map) => {
            map.get("$ref").and_then(Value::as_str).into_iter().chain(map.values().flat_map(references)).collect()
        }
        Value::Array(items) => items.iter().flat_map(references).collect(),
        _ => Vec::new(),
    }
}

#[tokio::test]
async fn the_document_describes_every_route_of_the_api() {
    let document = TestSite::with(&[]).nobody().get("/api/openapi.json").await.json();
    let mut names = std::collections::HashSet::new();
    for route in routes().iter().filter(|route| route.path.starts_with("/api/")) {
        let operation = &document["paths"][route.path][route.method.as_str().to_lowercase()];
        assert!(operation["summary"].is_string(), "list {} {} with `api`, not `route`", route.method, route.path);
        assert!(names.insert(operation["operationId"].as_str().unwrap()), "{operation}");
    }
    for reference in references(&document) {
        assert!(document.pointer(&reference[1..]).is_some(), "{reference} leads nowhere");
    }
    let save = &document["paths"]["/api/tests/{file}"]["put"];
    let required = save["parameters"].as_array().unwrap().iter().filter(|parameter| parameter["required"] == true);
    assert_eq!(required.map(|parameter| parameter["name"].as_str().unwrap()).collect::<Vec<_>>(), ["file", "If-Match"]);
    assert_eq!(save["description"], "Needs the editor role.");
}
