//! The JSON Schema of the types that serialize themselves by hand.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::{Axis, Selector, Sha256, Value};

macro_rules! describe {
    ($kind:ident, $schema:tt) => {
        impl JsonSchema for $kind {
            fn schema_name() -> Cow<'static, str> {
                stringify!($kind).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

describe!(Sha256, {"type": "string", "pattern": "^[0-9a-f]{64}$"});
describe!(Value, {"description": "Any value that a contract can hold."});
describe!(Selector, {
    "type": "object",
    "required": Axis::ALL.map(Axis::key),
    "properties": serde_json::Value::from_iter(
        Axis::ALL.map(|axis| (axis.key(), serde_json::json!({"type": ["string", "null"]})))
    ),
});
