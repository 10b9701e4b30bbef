//! JSON Schemas in their shortest form: input schemas are paid for in the agent's context, on every request.

use rmcp::model::JsonObject;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

pub(super) fn input<T: JsonSchema>() -> JsonObject {
    // An optional argument is one that is not required. Some models' APIs refuse a list of types.
    let without_null = |schema: &mut Schema| {
        schema.remove("default");
        if let Some(kind) = schema.get_mut("type")
            && let Some(first) = kind.get(0).cloned()
        {
            *kind = first;
        }
    };
    let mut schema = generate::<T>(SchemaSettings::draft2020_12().with_transform(RecursiveTransform(without_null)));
    schema.entry("properties").or_insert_with(|| Value::Object(JsonObject::new()));
    schema
}

pub(super) fn output<T: JsonSchema>() -> JsonObject {
    generate::<T>(SchemaSettings::draft2020_12().for_serialize())
}

fn generate<T: JsonSchema>(mut settings: SchemaSettings) -> JsonObject {
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    // Validators do not know Rust's number formats.
    let plain = RecursiveTransform(|schema: &mut Schema| drop(schema.remove("format")));
    let mut schema = settings.with_transform(plain).into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    std::mem::take(schema.ensure_object())
}
