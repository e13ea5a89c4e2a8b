//! Arithmetic on shares that needs no message.

/// Adds shares element by element.
pub fn add(a: &[u128], b: &[u128]) -> Vec<u128> {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, &b)| a.wrapping_add(b)).collect()
}

/// Subtracts shares element by element.
pub fn subtract(a: &[u128], b: &[u128]) -> Vec<u128> {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, &b)| a.wrapping_sub(b)).collect()
}

pub fn total<'a>(shares: impl IntoIterator<Item = &'a u128>) -> u128 {
    shares.into_iter().fold(0, |total, &share| total.wrapping_add(share))
}
