//! The public settings that every HMM job has.

/// How probabilities are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Clear,
    Shares,
    Paillier,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub kind: Kind,
    pub key_bits: u32,
    /// Lets Paillier's masks shrink to fit a small key.
    pub insecure_keys: bool,
    /// The paper's L: logs are kept to at least 1/L.
    pub scale: u64,
    pub observers: usize,
}

/// The size of a job's input.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// The slots of the longest window.
    pub longest: usize,
    /// The slots of all windows over the whole job, repeats included.
    pub total: usize,
}

impl Extent {
    pub fn of(windows: &[&[u16]]) -> Self {
        let lengths = || windows.iter().map(|window| window.len());
        Self { longest: lengths().max().unwrap_or(0), total: lengths().sum() }
    }
}

/// What is public about a model's probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    /// All of them.
    None,
    /// Some observer has an emission matrix of its own.
    Emissions,
    /// Only which are zero, as in training.
    Parameters,
}
