//! The schema file.

use covigil_wire::stored::{self, Invalid, Version};
use serde::{Deserialize, Serialize};

use super::{Column, Features, Schema, Table, Values, Words};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SchemaFile {
    #[serde(default)]
    format: Version<1>,
    classes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ignore: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    columns: Vec<Column>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mail: Option<Words>,
}

impl Schema {
    /// Parses and checks a schema file.
    pub fn from_json(text: &str) -> Result<Self, Invalid> {
        stored::from_json(text)
    }

    /// The schema file, laid out for editing: one line for each column.
    pub fn to_json(&self) -> String {
        let file = serde_json::json!(self);
        let field = |(name, value): (&String, &serde_json::Value)| match value.as_array() {
            Some(columns) if name == "columns" => {
                let lines: Vec<_> = columns.iter().map(|column| format!("    {column}")).collect();
                format!("  \"{name}\": [\n{}\n  ]", lines.join(",\n"))
            }
            _ => format!("  \"{name}\": {value}"),
        };
        let fields: Vec<_> = file.as_object().into_iter().flatten().map(field).collect();
        format!("{{\n{}\n}}\n", fields.join(",\n"))
    }
}

impl TryFrom<SchemaFile> for Schema {
    type Error = Invalid;

    fn try_from(file: SchemaFile) -> Result<Self, Invalid> {
        let SchemaFile { classes, label, ignore, columns, mail, .. } = file;
        let features = match (label, mail) {
            (Some(label), None) => Features::Table(Table { label, columns, ignore }),
            (None, Some(words)) if columns.is_empty() => Features::Mail(words),
            _ => return Err("a schema has either \"label\" and \"columns\", or \"mail\"".into()),
        };
        let schema = Self { classes, features };
        schema.validate().map(|()| schema)
    }
}

impl From<Schema> for SchemaFile {
    fn from(Schema { classes, features }: Schema) -> Self {
        let (label, columns, ignore, mail) = match features {
            Features::Table(table) => (Some(table.label), table.columns, table.ignore, None),
            Features::Mail(words) => (None, Vec::new(), Vec::new(), Some(words)),
        };
        Self { format: Version, classes, label, ignore, columns, mail }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ColumnFile {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cuts: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    categories: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    others: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    missing: bool,
}

impl TryFrom<ColumnFile> for Column {
    type Error = String;

    fn try_from(file: ColumnFile) -> Result<Self, String> {
        let ColumnFile { name, cuts, categories, others, missing } = file;
        let values = match (cuts, categories) {
            (Some(cuts), None) => Values::Cuts(cuts),
            (None, Some(names)) => Values::Categories { names, others },
            _ => return Err(format!("column {name:?} needs either \"cuts\" or \"categories\"")),
        };
        Ok(Self { name, values, missing })
    }
}

impl From<Column> for ColumnFile {
    fn from(Column { name, values, missing }: Column) -> Self {
        let (cuts, categories, others) = match values {
            Values::Cuts(cuts) => (Some(cuts), None, false),
            Values::Categories { names, others } => (None, Some(names), others),
        };
        Self { name, cuts, categories, others, missing }
    }
}
