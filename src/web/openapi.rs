//! The OpenAPI document. A route's parameters, body and answer are read from its handler's signature.

use std::collections::BTreeMap;

use actix_multipart::Multipart;
use actix_web::web::{self, Json};
use actix_web::{CustomizeResponder, HttpRequest};
use serde_json::{Value, json};
use utoipa::openapi::path::ParameterIn;
use utoipa::openapi::{RefOr, Schema};
use utoipa::{IntoParams, ToSchema};

use super::inputs::File;
use super::reply::{Created, Download, NoContent};
use super::visit::Visit;
use super::{Access, Route, Site, routes};
use crate::app::Result;

/// What the document says of one route.
#[derive(Default)]
pub struct Operation {
    pub summary: &'static str,
    parameters: Vec<Value>,
    body: Option<Value>,
    answers: BTreeMap<&'static str, Value>,
    /// The named schemas that the others refer to.
    schemas: Vec<(String, RefOr<Schema>)>,
}

impl Operation {
    pub fn takes<T: ToSchema>(&mut self, media: &str) {
        self.body = Some(json!({"required": true, "content": self.content::<T>(media)}));
    }

    pub fn gives<T: ToSchema>(&mut self, status: &'static str, meaning: &str) {
        let content = self.content::<T>("application/json");
        self.answers.insert(status, json!({"description": meaning, "content": content}));
    }

    pub fn reads_query<T: IntoParams>(&mut self) {
        self.parameters.extend(T::into_params(|| Some(ParameterIn::Query)).iter().map(|parameter| json!(parameter)));
    }

    pub fn needs_header(&mut self, name: &str) {
        self.parameters.push(json!({"name": name, "in": "header", "required": true, "schema": {"type": "string"}}));
    }

    fn content<T: ToSchema>(&mut self, media: &str) -> Value {
        T::schemas(&mut self.schemas);
        json!({media: {"schema": T::schema()}})
    }
}

/// An argument or the result of an API handler.
pub trait Described {
    fn describe(_: &mut Operation) {}
}

impl Described for Visit {}
impl Described for HttpRequest {}
impl Described for web::Data<Site> {}
// The route's own path names these.
impl Described for File {}
impl<T> Described for web::Path<T> {}

impl<T: IntoParams> Described for web::Query<T> {
    fn describe(operation: &mut Operation) {
        operation.reads_query::<T>();
    }
}

impl<T: ToSchema> Described for Json<T> {
    fn describe(operation: &mut Operation) {
        operation.takes::<T>("application/json");
    }
}

impl Described for Multipart {
    fn describe(operation: &mut Operation) {
        let form = json!({"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}});
        operation.body = Some(json!({"required": true, "content": {"multipart/form-data": {"schema": form}}}));
    }
}

impl Described for web::Bytes {
    fn describe(operation: &mut Operation) {
        operation.body = Some(json!({"required": true, "content": {"application/octet-stream": {}}}));
    }
}

macro_rules! described_together {
    ($(($($argument:ident),+))+) => {$(
        impl<$($argument: Described),+> Described for ($($argument,)+) {
            fn describe(operation: &mut Operation) {
                $($argument::describe(operation);)+
            }
        }
    )+};
}
described_together!((A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E));

impl<T: Answer> Described for Result<T> {
    fn describe(operation: &mut Operation) {
        T::describe(operation);
    }
}

/// What an API handler gives when it succeeds.
pub trait Answer {
    fn describe(operation: &mut Operation);
}

impl<T: ToSchema> Answer for Json<T> {
    fn describe(operation: &mut Operation) {
        operation.gives::<T>("200", "Done");
    }
}

impl<T: ToSchema> Answer for Created<T> {
    fn describe(operation: &mut Operation) {
        operation.gives::<T>("201", "Created");
    }
}

impl Answer for NoContent {
    fn describe(operation: &mut Operation) {
        operation.answers.insert("204", json!({"description": "Done"}));
    }
}

impl Answer for Download {
    fn describe(operation: &mut Operation) {
        operation.answers.insert("200", json!({"description": "The file", "content": {"*/*": {}}}));
    }
}

impl<T: Answer> Answer for CustomizeResponder<T> {
    fn describe(operation: &mut Operation) {
        T::describe(operation);
    }
}

pub async fn document(site: web::Data<Site>) -> Result<Json<Value>> {
    let (mut paths, mut schemas) = (json!({}), BTreeMap::new());
    for route in routes() {
        let Some(mut operation) = route.operation() else { continue };
        operation.gives::<super::error::Refusal>("default", "Refused or failed");
        paths[route.path][route.method.as_str().to_lowercase()] = entry(&route, &operation);
        for (name, schema) in operation.schemas {
            let schema = json!(schema);
            if *schemas.entry(name.clone()).or_insert_with(|| schema.clone()) != schema {
                return Err(anyhow::anyhow!("two types of the API are named {name}").into());
            }
        }
    }
    Ok(Json(json!({
        "openapi": "3.1.0",
        "info": {"title": "Casebook", "version": env!("CARGO_PKG_VERSION")},
        "servers": [{"url": site.urls.absolute("")}],
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    })))
}

fn entry(route: &Route, operation: &Operation) -> Value {
    let parts = || route.path.split('/').skip(2);
    let in_path = parts().filter_map(|part| part.split_once('{')?.1.strip_suffix('}')).map(|name| {
        let kind = if matches!(name, "id" | "version" | "position" | "step") || name.ends_with("_id") {
            "integer"
        } else {
            "string"
        };
        json!({"name": name, "in": "path", "required": true, "schema": {"type": kind}})
    });
    let words: Vec<_> = route.path.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut entry = json!({
        "operationId": format!("{}_{}", route.method.as_str().to_lowercase(), words[1..].join("_")),
        "summary": operation.summary,
        "tags": [parts().next()],
        "parameters": in_path.chain(operation.parameters.iter().cloned()).collect::<Vec<_>>(),
        "responses": operation.answers,
    });
    if let Some(body) = &operation.body {
        entry["requestBody"] = body.clone();
    }
    if let Access::Role(role) = route.access {
        entry["description"] = json!(format!("Needs the {role} role."));
        entry["security"] = json!([{"key": []}]);
    }
    entry
}
