//! The OpenAPI document, made from the routes and their types.

use serde::Serialize;
use serde_json::{Value, json};
use utoipa::OpenApi;
use utoipa::openapi::{Object, Type};

use crate::error::ApiError;
use crate::routes;
use crate::stream::socket::{ClientMessage, ServerMessage};

#[derive(OpenApi)]
#[openapi(
    info(title = "ksift", description = "Search, inspect and tail Kafka topics."),
    components(schemas(ApiError, ClientMessage, ServerMessage))
)]
pub struct Base;

/// The document that `GET /api/openapi.json` serves.
pub fn openapi() -> Value {
    let mut document = json!(routes::guarded().merge(routes::ticketed()).into_openapi());
    document["components"]["securitySchemes"] =
        json!({"token": {"type": "http", "scheme": "bearer"}});
    document["security"] = json!([{"token": []}]);
    for operation in members(&mut document["paths"]).flat_map(members) {
        for response in
            members(&mut operation["responses"]).filter(|it| it["description"].is_null())
        {
            response["description"] = json!("Done.");
        }
        operation["responses"]["default"] = json!({
            "description": "Why the request failed.",
            "content": {"application/json": {"schema": {"$ref": "#/components/schemas/ApiError"}}},
        });
    }
    forbid_optional_nulls(&mut document["components"]["schemas"]);
    document
}

fn members(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object.as_object_mut().into_iter().flat_map(|object| object.values_mut())
}

/// The API leaves out a field that has no value, where utoipa assumes that it may also be null.
fn forbid_optional_nulls(schema: &mut Value) {
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let properties =
        schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten();
    for (_, property) in properties.filter(|(name, _)| !required.contains(&json!(name))) {
        if let Some([kind, _null]) = property["type"].as_array().map(Vec::as_slice) {
            property["type"] = kind.clone();
        } else if let Some(choices) = property["oneOf"].as_array()
            && let Some(only) = choices.iter().find(|choice| choice["type"] != "null")
        {
            *property = only.clone();
        }
    }
    match schema {
        Value::Array(items) => items.iter_mut().for_each(forbid_optional_nulls),
        _ => members(schema).for_each(forbid_optional_nulls),
    }
}

/// The schema of another crate's enum, whose names its own `Serialize` gives.
pub fn one_of<T: Serialize>(variants: impl IntoIterator<Item = T>) -> Object {
    let names = variants.into_iter().map(|variant| json!(variant));
    Object::builder().schema_type(Type::String).enum_values(Some(names)).build()
}
