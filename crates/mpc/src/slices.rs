//! Long vectors, a few slices at a time.

use std::ops::Range;

use covigil_wire::Result;
use futures::future::try_join_all;

/// While one slice's messages travel, the next is computed.
const SIDE_BY_SIDE: usize = 4;

/// Runs `protocol` over `count` items, of which about `at_once` are in memory at a time, and
/// joins its results.
pub async fn in_slices<T>(
    count: usize,
    at_once: usize,
    protocol: impl AsyncFn(Range<usize>) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let len = at_once.div_ceil(SIDE_BY_SIDE);
    let starts: Vec<usize> = (0..count).step_by(len).collect();
    let mut results = Vec::new();
    for starts in starts.chunks(SIDE_BY_SIDE.min(at_once)) {
        let slices = starts.iter().map(|&start| protocol(start..count.min(start + len)));
        try_join_all(slices).await?.into_iter().for_each(|slice| results.extend(slice));
    }
    Ok(results)
}
