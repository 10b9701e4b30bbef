//! A tool is a function from typed arguments to a typed result. Its schemas come from those types.

mod checks;
mod guard;
mod memory;
mod rules;
mod schema;

use std::sync::Arc;

use agentrules_domain::secrets;
use rmcp::model::{self, CallToolResult, ContentBlock, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{State, Visitor};
use crate::error::{Error, Result};
use crate::wire::strings;

/// The tools of the sets that are switched on.
pub(super) fn of(toolsets: &[String]) -> Vec<Tool> {
    let sets = [
        ("rules", rules::tools()),
        ("guard", guard::tools()),
        ("checks", checks::tools()),
        ("memory", memory::tools()),
    ];
    sets.into_iter().filter(|(name, _)| toolsets.iter().any(|on| on == name)).flat_map(|(_, tools)| tools).collect()
}

type Run = dyn Fn(&State, &Visitor, Value) -> Result<Value> + Send + Sync;

#[derive(Clone)]
pub(super) struct Tool {
    pub(super) name: &'static str,
    description: &'static str,
    annotations: ToolAnnotations,
    schemas: fn() -> (JsonObject, JsonObject),
    run: Arc<Run>,
}

impl Tool {
    /// A tool that changes nothing of the user's. Some clients run no other kind unasked.
    fn new<I, O>(name: &'static str, description: &'static str, run: fn(&State, I) -> Result<O>) -> Self
    where
        I: DeserializeOwned + JsonSchema + 'static,
        O: Serialize + JsonSchema + 'static,
    {
        Self::for_visitor(name, description, move |state, _, input| run(state, input))
    }

    /// The same, for one that depends on who calls it.
    fn for_visitor<I, O>(
        name: &'static str,
        description: &'static str,
        run: impl Fn(&State, &Visitor, I) -> Result<O> + Send + Sync + 'static,
    ) -> Self
    where
        I: DeserializeOwned + JsonSchema + 'static,
        O: Serialize + JsonSchema + 'static,
    {
        let run = move |state: &State, visitor: &Visitor, arguments: Value| {
            let input = serde_path_to_error::deserialize(arguments).map_err(|error| {
                Error::new(format!("wrong arguments: {}", secrets::excerpt(&error.to_string(), 400)))
            })?;
            Ok(serde_json::to_value(run(state, visitor, input)?)?)
        };
        let annotations = ToolAnnotations::new().read_only(true).destructive(false).idempotent(true).open_world(false);
        Self {
            name,
            description,
            annotations,
            schemas: || (schema::input::<I>(), schema::output::<O>()),
            run: Arc::new(run),
        }
    }

    fn writes(self) -> Self {
        Self { annotations: self.annotations.read_only(false).destructive(true), ..self }
    }

    /// It writes, but nothing is lost by it.
    fn adds(self) -> Self {
        Self { annotations: self.annotations.read_only(false).idempotent(false), ..self }
    }

    pub(super) fn describe(&self) -> model::Tool {
        let (input, output) = (self.schemas)();
        model::Tool::new(self.name, self.description, input)
            .with_raw_output_schema(Arc::new(output))
            .annotate(self.annotations.clone())
    }

    pub(super) fn call(&self, state: &State, visitor: &Visitor, mut arguments: JsonObject) -> CallToolResult {
        // Models write null for an argument that they leave out.
        arguments.retain(|_, value| !value.is_null());
        match (self.run)(state, visitor, Value::Object(arguments)) {
            Ok(result) => CallToolResult::structured(result),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct NoArguments {}
