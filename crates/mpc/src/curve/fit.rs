//! Writing f(segment + u + v), for u and v in [0, 1), as Σ weight·feature(u)·feature(v).

use std::f64::consts::PI;

/// A curve covers this many whole steps of its argument.
pub const SEGMENTS: usize = 32;

/// The most features of an offset.
pub const MAX_FEATURES: usize = 16;

/// One weight for each segment, and all of them again so that any rotation is a slice.
pub type Weights = [f64; 2 * SEGMENTS];

pub struct Fit {
    pub basis: Basis,
    /// By feature of v, then by feature of u. Weights too small to matter are left out.
    pub weights: Vec<Vec<Weights>>,
}

/// Features lie between −1 and 1.
#[derive(Clone, Copy)]
pub enum Basis {
    /// Chebyshev polynomials, of which the first is the constant 1.
    Chebyshev,
    /// The single feature e^(rate·(offset − 1)).
    Exponential { rate: f64 },
}

impl Basis {
    #[inline(always)]
    pub fn features(self, offset: f64, count: usize) -> [f64; MAX_FEATURES] {
        let mut features = [1.0; MAX_FEATURES];
        match self {
            Self::Exponential { rate } => features[0] = (rate * (offset - 1.0)).exp(),
            Self::Chebyshev => {
                features[1] = 2.0 * offset - 1.0;
                for degree in 2..count {
                    features[degree] =
                        2.0 * features[1] * features[degree - 1] - features[degree - 2];
                }
            }
        }
        features
    }
}

impl Fit {
    /// Fits `f(segment, u + v)` by interpolation, leaving out features worth under `tolerance`.
    pub fn smooth(f: impl Fn(usize, f64) -> f64, tolerance: f64) -> Self {
        const NODES: usize = MAX_FEATURES;
        let nodes: [f64; NODES] =
            std::array::from_fn(|node| 0.5 + 0.5 * (PI * (node as f64 + 0.5) / NODES as f64).cos());
        let features = nodes.map(|node| Basis::Chebyshev.features(node, NODES));
        let transform = |samples: [f64; NODES]| -> [f64; NODES] {
            std::array::from_fn(|degree| {
                let sum: f64 = samples.iter().zip(&features).map(|(y, at)| y * at[degree]).sum();
                sum / NODES as f64 * if degree == 0 { 1.0 } else { 2.0 }
            })
        };
        let segments: Vec<[[f64; NODES]; NODES]> = (0..SEGMENTS)
            .map(|segment| {
                let along_v = nodes.map(|u| transform(nodes.map(|v| f(segment, u + v))));
                std::array::from_fn(|degree| transform(along_v.map(|at_u| at_u[degree])))
            })
            .collect();
        let weights = (0..NODES).map(|of_v| {
            let row = (0..NODES).map(|of_u| each_segment(|segment| segments[segment][of_v][of_u]));
            row.take_while(|weights| largest(weights) >= tolerance / 4.0).collect::<Vec<_>>()
        });
        Self {
            basis: Basis::Chebyshev,
            weights: weights
                .take_while(|row| row.iter().map(largest).sum::<f64>() >= tolerance)
                .collect(),
        }
    }

    /// The exact form of `at_zero`·e^(`rate`·(segment + u + v)).
    pub fn exponential(at_zero: f64, rate: f64) -> Self {
        let weights = each_segment(|segment| at_zero * (rate * (segment + 2) as f64).exp());
        Self { basis: Basis::Exponential { rate }, weights: vec![vec![weights]] }
    }
}

fn each_segment(weight: impl Fn(usize) -> f64) -> Weights {
    std::array::from_fn(|segment| weight(segment % SEGMENTS))
}

pub fn largest(weights: &Weights) -> f64 {
    weights.iter().fold(0.0, |largest, weight| weight.abs().max(largest))
}
