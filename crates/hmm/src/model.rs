//! The model and its file.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The most hidden states.
pub const MAX_STATES: usize = 256;

/// The most symbols.
pub const MAX_SYMBOLS: usize = 4096;

/// The built-in models: each one's name and file.
pub const PRESETS: [(&str, &str); 2] = [
    ("paper", include_str!("../../../configs/paper.json")),
    ("ssh", include_str!("../../../configs/ssh.json")),
];

const FORMAT: u64 = 1;

/// A row typed with three or four digits, such as six times 0.1667, is scaled to sum to 1.
const SUM_TOLERANCE: f64 = 1.001e-3;

/// Why a model is not valid.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ModelError(String);

macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(ModelError(format!($($message)+)));
        }
    };
}

/// A hidden Markov model. Rows are indexed by state, and each sums to 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "File", into = "File")]
pub struct Model {
    pub start: Vec<f64>,
    pub transition: Vec<Vec<f64>>,
    pub emission: Vec<Vec<f64>>,
    /// The states' names, or none.
    pub states: Vec<String>,
    /// The states that mean an attack, in ascending order.
    pub alarm: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    states: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    alarm: Vec<String>,
    start: Vec<f64>,
    transition: Vec<Vec<f64>>,
    emission: Vec<Vec<f64>>,
}

impl Model {
    /// A checked model whose states have no names.
    pub fn new(
        start: Vec<f64>,
        transition: Vec<Vec<f64>>,
        emission: Vec<Vec<f64>>,
    ) -> Result<Self, ModelError> {
        Self { start, transition, emission, ..Self::default() }.checked()
    }

    /// Reads a model file, or the document that `train --json` prints.
    pub fn from_json(text: &str) -> Result<Self, ModelError> {
        #[derive(Deserialize)]
        struct Trained {
            model: Option<File>,
        }
        match parse::<Trained>(text)?.model {
            Some(file) => file.try_into(),
            None => parse::<File>(text)?.try_into(),
        }
    }

    /// This model with the `emission` of another file, whose other fields are not looked at.
    pub fn with_emission_from(&self, text: &str) -> Result<Self, ModelError> {
        #[derive(Deserialize)]
        struct Own {
            emission: Vec<Vec<f64>>,
        }
        let Own { emission } = parse(text)?;
        Self { emission, ..self.clone() }.checked()
    }

    /// One of [`PRESETS`].
    pub fn preset(name: &str) -> Option<Self> {
        let (_, file) = PRESETS.iter().find(|(preset, _)| preset.eq_ignore_ascii_case(name))?;
        Some(Self::from_json(file).expect("the presets are valid"))
    }

    pub fn state_count(&self) -> usize {
        self.start.len()
    }

    pub fn symbol_count(&self) -> usize {
        self.emission[0].len()
    }

    /// A state's name, or its number if states have no names.
    pub fn state_name(&self, state: usize) -> String {
        self.states.get(state).cloned().unwrap_or_else(|| state.to_string())
    }

    /// The state that [`state_name`](Self::state_name) calls `name`.
    pub fn state_named(&self, name: &str) -> Option<usize> {
        (0..self.state_count()).find(|&state| self.state_name(state) == name)
    }

    fn checked(mut self) -> Result<Self, ModelError> {
        let states = self.state_count();
        ensure!(states > 0, "\"start\" is empty: a model needs at least one state");
        ensure!(states <= MAX_STATES, "{states} states are more than the limit of {MAX_STATES}");
        normalise(&mut self.start, "\"start\"")?;
        let symbols = self.emission.first().map_or(0, Vec::len);
        ensure!(
            symbols <= MAX_SYMBOLS,
            "{symbols} symbols are more than the limit of {MAX_SYMBOLS}"
        );
        for (name, rows, due) in [
            ("transition", &mut self.transition, states),
            ("emission", &mut self.emission, symbols),
        ] {
            let found = rows.len();
            ensure!(
                found == states,
                "\"{name}\" has {found} rows, but \"start\" has {states} states"
            );
            for (row, number) in rows.iter_mut().zip(1..) {
                let place = format!("row {number} of \"{name}\"");
                ensure!(row.len() == due, "{place} has {} entries where {due} are due", row.len());
                normalise(row, &place)?;
            }
        }
        let names = self.states.len();
        ensure!(
            names == 0 || names == states,
            "\"states\" has {names} names, but \"start\" has {states} states"
        );
        for (state, name) in self.states.iter().enumerate() {
            ensure!(!self.states[..state].contains(name), "\"states\" has {name:?} twice");
        }
        Ok(self)
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, ModelError> {
    ensure!(text.trim_start().starts_with('{'), "a model is a JSON object, starting with {{");
    serde_json::from_str(text).map_err(|error| ModelError(error.to_string()))
}

fn normalise(row: &mut [f64], place: &str) -> Result<(), ModelError> {
    if let Some(entry) = row.iter().find(|entry| !(0.0..=1.0 + SUM_TOLERANCE).contains(*entry)) {
        return Err(ModelError(format!("{place} holds {entry}, which is not a probability")));
    }
    let sum: f64 = row.iter().sum();
    ensure!((sum - 1.0).abs() <= SUM_TOLERANCE, "{place} must sum to 1, but sums to {sum:.6}");
    // Leaving exact rows alone lets a model be written and read back unchanged.
    if (sum - 1.0).abs() > 1e-12 {
        row.iter_mut().for_each(|entry| *entry /= sum);
    }
    Ok(())
}

impl TryFrom<File> for Model {
    type Error = ModelError;

    fn try_from(file: File) -> Result<Self, ModelError> {
        let File { format, states, alarm, start, transition, emission } = file;
        let format = format.unwrap_or(FORMAT);
        ensure!(
            format == FORMAT,
            "this covigil reads format {FORMAT}, but the model has format {format}"
        );
        let mut model =
            Self { start, transition, emission, states, alarm: Vec::new() }.checked()?;
        if let Some(name) = alarm.iter().find(|name| model.state_named(name).is_none()) {
            return Err(ModelError(format!(
                "\"alarm\" names {name:?}, which is not in \"states\""
            )));
        }
        model.alarm =
            (0..model.state_count()).filter(|&i| alarm.contains(&model.state_name(i))).collect();
        Ok(model)
    }
}

impl From<Model> for File {
    fn from(model: Model) -> Self {
        let alarm = model.alarm.iter().map(|&state| model.state_name(state)).collect();
        let Model { start, transition, emission, states, .. } = model;
        Self { format: Some(FORMAT), states, alarm, start, transition, emission }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with(field: &str, value: serde_json::Value) -> Result<Model, ModelError> {
        let mut file = serde_json::to_value(Model::preset("ssh")).unwrap();
        file[field] = value;
        Model::from_json(&file.to_string())
    }

    #[test]
    fn the_file_format_is_pinned() {
        let text = r#"{"format":1,"states":["a","b"],"alarm":["b"],"start":[1.0,0.0],"transition":[[0.5,0.5],[0.0,1.0]],"emission":[[1.0],[1.0]]}"#;
        let model = Model::from_json(text).unwrap();
        assert_eq!(model.alarm, [1]);
        assert_eq!(serde_json::to_string(&model).unwrap(), text);
        let trained = format!(r#"{{"model":{text},"iterations":10}}"#);
        assert_eq!(Model::from_json(&trained).unwrap(), model);
    }

    #[test]
    fn rows_typed_with_few_digits_equal_exact_ones() {
        let typed = with("emission", json!([[0.333, 0.333, 0.333], [1, 0, 0]])).unwrap();
        assert!((typed.emission[0][0] - 1.0 / 3.0).abs() < 1e-15);
    }

    #[test]
    fn each_fault_is_named() {
        for (field, value, cause) in [
            ("start", json!([]), "at least one state"),
            ("start", json!([0.5, 0.4]), "\"start\" must sum to 1, but sums to 0.9"),
            ("start", json!([1.5, -0.5]), "1.5, which is not a probability"),
            ("start", json!(vec![0.0; 257]), "limit of 256"),
            ("transition", json!([[1, 0]]), "has 1 rows, but \"start\" has 2 states"),
            ("emission", json!([[1, 0], [1]]), "row 2 of \"emission\" has 1 entries where 2"),
            ("emission", json!([[], []]), "must sum to 1"),
            ("states", json!(["attack", "attack"]), "twice"),
            ("states", json!(["attack"]), "has 1 names"),
            ("alarm", json!(["atack"]), "\"atack\", which is not in \"states\""),
            ("alarms", json!(["attack"]), "unknown field `alarms`"),
            ("format", json!(2), "has format 2"),
        ] {
            let message = with(field, value).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
