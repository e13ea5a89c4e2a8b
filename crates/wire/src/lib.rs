//! Identities, the consortium file and authenticated links between members.
