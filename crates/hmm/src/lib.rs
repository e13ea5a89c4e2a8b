//! Hidden Markov models over several observers, and their engines.
