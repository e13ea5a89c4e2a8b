//! The public settings of a job, which all members must share.

use std::collections::BTreeMap;
use std::fmt::Display;

use covigil_crypto::digest;
use serde::{Deserialize, Serialize};

use crate::value;

/// Named values that the handshake compares. They are sent to the hub, so none may be a secret.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings(Vec<(String, String)>);

impl Settings {
    pub fn new(job: &str) -> Settings {
        Settings(vec![("job".into(), job.into())])
    }

    /// A setting whose value is shown if it differs. Setting a name again replaces its value.
    pub fn set(&mut self, name: &str, value: impl Display) -> &mut Settings {
        self.0.retain(|(other, _)| other != name);
        self.0.push((name.into(), value.to_string()));
        self
    }

    /// A large setting, such as a model, of which only a digest is sent.
    pub fn set_digest<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> &mut Settings {
        // JSON names its fields. Without names, values that skip different fields can look alike.
        let json = serde_json::to_vec(value).expect("settings are plain data");
        let digest = digest(&[b"setting", name.as_bytes(), &json]);
        self.set(name, format_args!("digest {}", hex::encode(&digest[..12])))
    }

    /// The same whatever order the settings were given in.
    pub(crate) fn digest(&self) -> [u8; 32] {
        let sorted: BTreeMap<_, _> = self.0.iter().cloned().collect();
        digest(&[b"settings", &value::encode(&sorted)])
    }

    /// Those that `other` has too.
    pub(crate) fn limited_to(&self, other: &Settings) -> Settings {
        Settings(self.0.iter().filter(|(name, _)| other.get(name).is_some()).cloned().collect())
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(other, _)| other == name).map(|(_, value)| value.as_str())
    }

    /// Names each setting that differs between two members, with both values.
    pub fn differences(&self, me: &str, other: &Settings, peer: &str) -> Option<String> {
        let describe = |name: &str| {
            let (mine, theirs) = (self.get(name), other.get(name));
            (mine != theirs).then(|| {
                let [mine, theirs] = [mine, theirs].map(|value| value.unwrap_or("not set"));
                format!("{name} is {mine:.200} at {me} but {theirs:.200} at {peer}")
            })
        };
        // Different jobs share no other setting that is worth comparing.
        describe("job").or_else(|| {
            let only_theirs = other.0.iter().filter(|(name, _)| self.get(name).is_none());
            let names = self.0.iter().chain(only_theirs).map(|(name, _)| name);
            let differences: Vec<_> = names.filter_map(|name| describe(name)).take(32).collect();
            (!differences.is_empty()).then(|| differences.join("; "))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digests_tell_which_optional_field_is_set() {
        #[derive(Serialize)]
        struct Column {
            #[serde(skip_serializing_if = "std::ops::Not::not")]
            others: bool,
            #[serde(skip_serializing_if = "std::ops::Not::not")]
            missing: bool,
        }
        let [a, b] = [true, false].map(|others| {
            Settings::new("tree").set_digest("schema", &Column { others, missing: !others }).clone()
        });
        assert!(a.differences("a", &b, "b").unwrap().starts_with("schema is digest"));
        assert_eq!(a.differences("a", &a, "b"), None);
    }
}
