//! What to follow, and how.

use std::path::PathBuf;
use std::time::Duration;

use super::Shape;
use crate::logs::Options;
use crate::slots::{Extent, Layout};
use crate::{Cause, Error, text};

#[derive(Debug, Clone)]
pub struct Plan {
    pub input: PathBuf,
    /// What [`text::is_pipe`] said of the input at the start.
    pub is_pipe: bool,
    pub options: Options,
    pub layout: Layout,
    pub extent: Extent,
    /// Whether watching starts at the layout's origin, and not with the present window.
    pub has_start: bool,
    /// The seconds that a window of a log waits for late lines.
    pub settle: i64,
    /// Whether only the log's own times say how late it is.
    pub is_replay: bool,
    /// Whether an empty input is taken for a log at once, and not only after its first window.
    pub expects_log: bool,
    pub symbol_count: usize,
}

impl Plan {
    /// A pipe that is silent for this long has nothing more to say about the past. Its windows
    /// wait as long after a start, so this must stay well under the others' grace.
    pub fn silence(&self) -> Duration {
        Duration::from_secs(self.settle.clamp(2, 10) as u64)
    }

    pub(super) fn window_of(&self, time: i64) -> i64 {
        self.layout.slot_of(time).div_euclid(self.extent.window.into())
    }

    /// When window `index` of a log starts.
    pub fn start_of(&self, index: i64) -> i64 {
        self.layout.time_of(index * i64::from(self.extent.window))
    }

    /// That of a log which has no line yet.
    pub fn presumed_shape(&self) -> Shape {
        Shape::of_log(&self.layout, self.options.columns.value.is_none())
    }

    pub(super) fn error(&self, cause: impl Into<Cause>) -> Error {
        Error::in_file(text::name(&self.input), cause)
    }
}
