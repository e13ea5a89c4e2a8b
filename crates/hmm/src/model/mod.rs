//! The model, and what makes one valid.

mod file;

use covigil_wire::require;
use covigil_wire::stored::Invalid;
use serde::{Deserialize, Serialize};

use self::file::File;

/// The most hidden states.
pub const MAX_STATES: usize = 256;

/// The most symbols.
pub const MAX_SYMBOLS: usize = 4096;

/// The built-in models: each one's name and file.
const PRESETS: [(&str, &str); 2] = [
    ("paper", include_str!("../../../../configs/paper.json")),
    ("ssh", include_str!("../../../../configs/ssh.json")),
];

/// A row typed with three or four digits, such as six times 0.1667, is scaled to sum to 1.
const SUM_TOLERANCE: f64 = 1.001e-3;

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

impl Model {
    /// A checked model whose states have no names.
    pub fn new(
        start: Vec<f64>,
        transition: Vec<Vec<f64>>,
        emission: Vec<Vec<f64>>,
    ) -> Result<Self, Invalid> {
        Self { start, transition, emission, ..Self::default() }.checked()
    }

    /// A built-in model: `paper` or `ssh`.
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

    fn checked(mut self) -> Result<Self, Invalid> {
        let states = self.state_count();
        require!(states > 0, "\"start\" is empty: a model needs at least one state");
        require!(states <= MAX_STATES, "{states} states are more than the limit of {MAX_STATES}");
        normalise(&mut self.start, "\"start\"")?;
        let symbols = self.emission.first().map_or(0, Vec::len);
        require!(
            symbols <= MAX_SYMBOLS,
            "{symbols} symbols are more than the limit of {MAX_SYMBOLS}"
        );
        for (name, rows, due) in [
            ("transition", &mut self.transition, states),
            ("emission", &mut self.emission, symbols),
        ] {
            let found = rows.len();
            require!(
                found == states,
                "\"{name}\" has {found} rows, but \"start\" has {states} states"
            );
            for (row, number) in rows.iter_mut().zip(1..) {
                let place = format!("row {number} of \"{name}\"");
                require!(row.len() == due, "{place} has {} entries where {due} are due", row.len());
                normalise(row, &place)?;
            }
        }
        let names = self.states.len();
        require!(
            names == 0 || names == states,
            "\"states\" has {names} names, but \"start\" has {states} states"
        );
        for (state, name) in self.states.iter().enumerate() {
            require!(!self.states[..state].contains(name), "\"states\" has {name:?} twice");
        }
        Ok(self)
    }
}

fn normalise(row: &mut [f64], place: &str) -> Result<(), Invalid> {
    if let Some(entry) = row.iter().find(|entry| !(0.0..=1.0 + SUM_TOLERANCE).contains(*entry)) {
        return Err(Invalid(format!("{place} holds {entry}, which is not a probability")));
    }
    let sum: f64 = row.iter().sum();
    require!((sum - 1.0).abs() <= SUM_TOLERANCE, "{place} must sum to 1, but sums to {sum:.6}");
    // Leaving exact rows alone lets a model be written and read back unchanged.
    if (sum - 1.0).abs() > 1e-12 {
        row.iter_mut().for_each(|entry| *entry /= sum);
    }
    Ok(())
}
