//! The shape of a resolved contract, as one table.
//!
//! The table checks values, finds unknown fields and generates the published JSON Schema. A general
//! validator would need each context copied into its own value type, which loses the origins and
//! costs more than all else that a diff does with a contract.

pub(crate) mod check;
mod export;
mod lookup;
mod table;
pub(crate) mod unknown;

pub use export::json_schema;
pub use lookup::unknown_step;
pub(crate) use table::CONTRACT;

/// What a value must look like.
pub(crate) enum Shape {
    Any,
    Flag,
    Text,
    /// A string of one character or more, and at most so many.
    Filled(Option<usize>),
    /// A safe integer, at least this.
    Count(u64),
    Word(&'static [&'static str]),
    SpecVersion,
    SelectorName,
    /// A rule's pattern.
    Ascii,
    /// A string or a boolean.
    Policy,
    /// A string or a set of them.
    Paths,
    List(&'static Shape),
    /// A list without repeats.
    Set(&'static Shape),
    /// Any mapping.
    Object,
    /// A mapping with free keys.
    Dictionary(&'static Shape),
    /// A mapping from selector names.
    Members(&'static Shape),
    Record(Record),
    /// Part of a contract, in which a section may be `null`. It is fully checked once selected.
    Overlay,
    /// A shape that the JSON Schema keeps under `$defs`.
    Named(&'static str, &'static Shape),
}

/// A mapping with known keys. Others are allowed.
pub(crate) struct Record {
    pub(crate) fields: &'static [Field],
    required: &'static [&'static str],
    /// At least one of these must be present.
    one_of: &'static [&'static str],
    /// Both or neither.
    pair: Option<[&'static str; 2]>,
    non_empty: bool,
    /// Whether the JSON Schema spells out that `x-*` keys are welcome, as they are everywhere.
    lists_extensions: bool,
}

/// A key, its shape and what it is for.
pub(crate) struct Field(pub(crate) &'static str, pub(crate) &'static Shape, &'static str);

impl Record {
    const OPEN: Self = Self {
        fields: &[],
        required: &[],
        one_of: &[],
        pair: None,
        non_empty: false,
        lists_extensions: false,
    };

    fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.0 == name)
    }
}

impl Shape {
    fn unnamed(&self) -> &Self {
        if let Self::Named(_, shape) = self { shape } else { self }
    }

    /// The JSON type of a section of the contract.
    fn json_type(&self) -> &'static str {
        match self.unnamed() {
            Self::Text => "string",
            Self::List(_) => "array",
            _ => "object",
        }
    }
}

/// Whether an overlay may set this top-level field.
fn is_overlay_field(name: &str) -> bool {
    const CONTRACT_ONLY: [&str; 9] = [
        "voice_spec",
        "kind",
        "name",
        "version",
        "extends",
        "audiences",
        "surfaces",
        "tones",
        "profiles",
    ];
    !CONTRACT_ONLY.contains(&name)
}

/// The way from the top of a contract to a value, kept on the stack until a message needs it.
#[derive(Clone, Copy)]
enum Trail<'a> {
    Top,
    Key(&'a Trail<'a>, &'a str),
    Item(&'a Trail<'a>, usize, &'a crate::Node),
}

impl std::fmt::Display for Trail<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Top => Ok(()),
            Self::Key(Self::Top, key) => f.write_str(key),
            Self::Key(parent, key) => write!(f, "{parent}.{key}"),
            Self::Item(parent, index, item) => match item.id().filter(|id| !id.is_empty()) {
                Some(id) => write!(f, "{parent}[{id}]"),
                None => write!(f, "{parent}[{index}]"),
            },
        }
    }
}
