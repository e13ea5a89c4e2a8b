//! Comparing results that hold rounded numbers.

use serde_json::Value;

/// `found` may have fields that `expected` lacks.
#[track_caller]
pub fn assert_close(found: &Value, expected: &Value, tolerance: f64) {
    assert!(is_close(found, expected, tolerance, &[]), "{found} is not {expected}");
}

/// As [`assert_close`], passing over the `ignored` fields.
pub fn is_close(found: &Value, expected: &Value, tolerance: f64, ignored: &[&str]) -> bool {
    let close = |(found, expected)| is_close(found, expected, tolerance, ignored);
    match (found, expected) {
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len() && found.iter().zip(expected).all(close)
        }
        (Value::Object(_), Value::Object(expected)) => {
            let compared = expected.iter().filter(|(key, _)| !ignored.contains(&key.as_str()));
            compared.map(|(key, value)| (&found[key], value)).all(close)
        }
        (Value::Number(a), Value::Number(b)) => {
            (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() <= tolerance
        }
        _ => found == expected,
    }
}
