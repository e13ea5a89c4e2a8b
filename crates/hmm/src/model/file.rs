//! The model file.

use covigil_wire::require;
use covigil_wire::stored::{self, Invalid, Version};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Model;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    #[serde(default)]
    format: Version<1>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    states: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    alarm: Vec<String>,
    start: Vec<f64>,
    transition: Vec<Vec<f64>>,
    emission: Vec<Vec<f64>>,
}

impl Model {
    /// Reads a model file, or the document that `train --json` prints.
    pub fn from_json(text: &str) -> Result<Self, Invalid> {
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
    pub fn with_emission_from(&self, text: &str) -> Result<Self, Invalid> {
        #[derive(Deserialize)]
        struct Own {
            emission: Vec<Vec<f64>>,
        }
        let Own { emission } = parse(text)?;
        Self { emission, ..self.clone() }.checked()
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Invalid> {
    require!(text.trim_start().starts_with('{'), "a model is a JSON object, starting with {{");
    stored::from_json(text)
}

impl TryFrom<File> for Model {
    type Error = Invalid;

    fn try_from(file: File) -> Result<Self, Invalid> {
        let File { states, alarm, start, transition, emission, .. } = file;
        let mut model =
            Self { start, transition, emission, states, alarm: Vec::new() }.checked()?;
        if let Some(name) = alarm.iter().find(|name| model.state_named(name).is_none()) {
            return Err(Invalid(format!("\"alarm\" names {name:?}, which is not in \"states\"")));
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
        Self { format: Version, states, alarm, start, transition, emission }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with(field: &str, value: serde_json::Value) -> Result<Model, Invalid> {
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
