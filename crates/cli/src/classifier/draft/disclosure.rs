//! Telling a member what its draft shows to those who read it.

use covigil_ingest::quoted;
use covigil_tree::schema::{Column, Features, Values, Words};

use super::Draft;
use crate::classifier::some_of;

impl Draft {
    /// Everything in the schema that comes from the member's own data.
    pub fn disclosure(&self) -> String {
        let mut lines = vec![format!("the classes {}", all_of(&self.own_classes))];
        let closing = match &self.schema.features {
            Features::Mail(Words::Buckets(_)) => "It shows no word of your mail.",
            Features::Mail(Words::Vocabulary(_)) => "It lists the vocabulary, and no other word.",
            Features::Table(table) => {
                lines.push("the names of the columns".into());
                lines.extend(table.columns.iter().filter_map(categories));
                let numeric = |column: &&Column| matches!(column.values, Values::Cuts(_));
                let numeric: Vec<_> = table.columns.iter().filter(numeric).collect();
                if !numeric.is_empty() {
                    lines.push(format!(
                        "whether the numbers are whole, and their range and smallest size rounded \
                         to 1, 2 or 5 times a power of ten, in {}",
                        some_of(numeric.iter().map(|column| &column.name))
                    ));
                }
                let gappy = table.columns.iter().filter(|column| column.missing);
                let gappy: Vec<_> = gappy.map(|column| &column.name).collect();
                if !gappy.is_empty() {
                    lines.push(format!("that values are missing in {}", all_of(gappy)));
                }
                "It shows no row and no count. Delete what you must not show, or use --ignore."
            }
        };
        let lines: String = lines.iter().map(|line| format!("  {line}\n")).collect();
        let tests = self.schema.candidate_count();
        let flagged = match &self.schema.classes[..] {
            [_, positive] => format!(", and flags {} (see --positive)", quoted(positive)),
            _ => String::new(),
        };
        format!(
            "The draft gives {tests} candidate tests{flagged}. Of your data it shows:\n{lines}{closing}\n"
        )
    }
}

fn categories(column: &Column) -> Option<String> {
    let Values::Categories { names, .. } = &column.values else { return None };
    Some(format!("the values of {}: {}", quoted(&column.name), all_of(names)))
}

fn all_of(names: impl IntoIterator<Item = impl std::fmt::Debug>) -> String {
    names.into_iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ")
}
