mod boosting;
mod elgamal;
mod gini;
mod screening;
mod support;
mod views;
