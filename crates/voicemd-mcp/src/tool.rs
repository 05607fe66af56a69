//! Makes a tool of a function: its schemas come from the type of its arguments.

use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use voicemd_core::Selector;
use voicemd_registry::Error;

use crate::arguments::SelectorNames;
use crate::project::Project;

/// What every tool gives.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Output<'a> {
    pub(crate) result: &'a str,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "the halves are read one by one, so that an error names its field")]
struct Input<T> {
    #[serde(flatten)]
    own: T,
    #[serde(flatten)]
    selector: SelectorNames,
}

type Run = dyn Fn(&Tool, &Project, &Value) -> Result<String, Error> + Send + Sync;

pub(crate) struct Tool {
    pub(crate) definition: rmcp::model::Tool,
    run: Box<Run>,
}

impl Tool {
    pub(crate) fn new<T: DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        about: &'static str,
        run: fn(&Project, T, Selector) -> Result<String, Error>,
    ) -> Self {
        let definition = rmcp::model::Tool::new(name, about, JsonObject::new())
            .with_input_schema::<Input<T>>()
            .with_output_schema::<Output>()
            .with_annotations(ToolAnnotations::new().read_only(true).open_world(false));
        let run = move |tool: &Tool, project: &Project, given: &Value| {
            run(project, tool.parse(given)?, tool.parse::<SelectorNames>(given)?.into())
        };
        Self { definition, run: Box::new(run) }
    }

    /// A misspelled argument is refused, since it would get the answer to another question.
    pub(crate) fn call(&self, project: &Project, mut given: JsonObject) -> Result<String, Error> {
        let is_known = |name: &String| self.parameters().any(|(known, _)| known == name);
        if let Some(name) = given.keys().find(|name| !is_known(name)) {
            return Err(self.refuse(format!("{} has no argument `{name}`", self.definition.name)));
        }
        // Some clients send null for each argument that they leave out.
        given.retain(|_, value| !value.is_null());
        (self.run)(self, project, &given.into())
    }

    fn parse<T: DeserializeOwned>(&self, given: &Value) -> Result<T, Error> {
        serde_path_to_error::deserialize(given).map_err(|error| {
            let field = error.path().to_string();
            self.refuse(match self.parameters().find(|(name, _)| **name == field) {
                Some((_, schema)) if schema["type"] == "boolean" => {
                    format!("`{field}` must be true or false")
                }
                Some(_) => format!("`{field}` must be a string"),
                None => error.inner().to_string(),
            })
        })
    }

    /// The name and the schema of each argument.
    fn parameters(&self) -> impl Iterator<Item = (&String, &Value)> {
        let properties = self.definition.input_schema.get("properties");
        properties.and_then(Value::as_object).into_iter().flatten()
    }

    fn refuse(&self, cause: String) -> Error {
        let names: Vec<_> = self.parameters().map(|(name, _)| name.as_str()).collect();
        Error::new(cause, format!("it takes {}", names.join(", ")))
    }
}
