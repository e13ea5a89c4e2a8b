//! Axes, and the mapping from values to a picture.

use jiff::Timestamp;

use super::html::{Html, html};

/// Room for the labels: left, right, top, bottom.
const MARGINS: [f64; 4] = [58.0, 40.0, 22.0, 40.0];

/// A range of values, with the ones that are marked.
pub struct Axis {
    pub title: String,
    pub range: (f64, f64),
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From `low` to `high`, widened to round numbers that are at least `finest` apart.
    pub fn round(title: &str, (low, high): (f64, f64), finest: f64) -> Self {
        let rough = ((high - low) / 5.0).max(finest).max(low.abs() * 1e-9);
        let decade = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|digit| digit * decade >= rough);
        let step = step.unwrap_or(10.0) * decade;
        let first = (low / step).floor();
        let steps = ((high / step).ceil() - first).clamp(1.0, 10.0);
        let digits = (-step.log10().floor()).max(0.0) as usize;
        let values = (0..=steps as u32).map(|index| (first + f64::from(index)) * step);
        Self {
            title: title.into(),
            range: (first * step, (first + steps) * step),
            ticks: values.map(|value| (value, format!("{value:.digits$}"))).collect(),
        }
    }

    /// The same ticks, as far as they lie within `low` and `high`.
    pub fn cut_to(mut self, (low, high): (f64, f64)) -> Self {
        self.ticks.retain(|(value, _)| (low..=high).contains(value));
        Self { range: (low, high), ..self }
    }

    /// From one time to a later one, both in seconds since the epoch.
    pub fn of_time((from, to): (i64, i64)) -> Self {
        const HOUR: i64 = 3600;
        const DAY: i64 = 24 * HOUR;
        let rough = to.saturating_sub(from) / 7;
        let steps = [60, 300, 900, 1800, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR];
        let step = steps.into_iter().find(|&step| step >= rough).unwrap_or(rough / DAY * DAY + DAY);
        let layout = if step < DAY { "%b %-d %H:%M" } else { "%Y-%m-%d" };
        let tick = |time| {
            let text = Timestamp::from_second(time).ok()?.strftime(layout).to_string();
            Some((time as f64, text))
        };
        let times = (from.div_euclid(step)..=to / step).map(|index| index * step);
        let range = (from as f64, to as f64);
        Self { title: "UTC".into(), range, ticks: times.filter_map(tick).collect() }.cut_to(range)
    }

    fn share(&self, value: f64) -> f64 {
        (value - self.range.0) / (self.range.1 - self.range.0)
    }
}

/// A plotting area, in pixels, and its axes.
pub struct Chart {
    pub width: f64,
    pub height: f64,
    pub across: Axis,
    pub up: Axis,
}

impl Chart {
    pub fn x(&self, value: f64) -> f64 {
        self.width * self.across.share(value)
    }

    pub fn y(&self, value: f64) -> f64 {
        self.height * (1.0 - self.up.share(value))
    }

    /// A line through `points`. Of those in one column of pixels, the ends and extremes are kept.
    pub fn line(&self, points: impl IntoIterator<Item = (f64, f64)>) -> Html {
        let all: Vec<_> = points.into_iter().map(|(x, y)| (self.x(x), self.y(y))).collect();
        let mut pixels = Vec::new();
        for column in all.chunk_by(|a, b| a.0.floor() == b.0.floor()) {
            let by_height = |&a: &usize, &b: &usize| column[a].1.total_cmp(&column[b].1);
            let places = 0..column.len();
            let extremes = [places.clone().min_by(by_height), places.max_by(by_height)];
            let mut kept: Vec<_> =
                extremes.into_iter().flatten().chain([0, column.len() - 1]).collect();
            kept.sort_unstable();
            kept.dedup();
            pixels.extend(kept.into_iter().map(|place| column[place]));
        }
        let points: Html = pixels.iter().map(|(x, y)| html!("{:.1},{:.1} ", x, y)).collect();
        html!("<polyline class=\"line\" points=\"{}\"/>", points)
    }

    /// A bar for each start, width and height, by ascending start. Of bars that start on one
    /// pixel the tallest stands for all, so a picture's size does not grow with its data.
    pub fn bars(&self, class: &str, bars: impl IntoIterator<Item = (f64, f64, f64)>) -> Html {
        let mut merged: Vec<[f64; 3]> = Vec::new();
        for (start, width, height) in bars.into_iter().filter(|bar| bar.2 > self.up.range.0) {
            let (left, top) = (self.x(start), self.y(height));
            let right = self.x(start + width).max(left + 2.0);
            match merged.last_mut() {
                Some(last) if last[0].floor() == left.floor() => {
                    *last = [last[0], last[1].max(right), last[2].min(top)];
                }
                _ => merged.push([left, right, top.min(self.height - 1.0)]),
            }
        }
        let bar = |&[left, right, top]: &[f64; 3]| {
            html!("M{:.1} {:.1}H{:.1}V{}H{:.1}Z", left, top, right, self.height, left)
        };
        html!("<path class=\"{}\" d=\"{}\"/>\n", class, merged.iter().map(bar).collect::<Html>())
    }

    /// The picture: the axes, and `marks` over them.
    pub fn draw(&self, marks: Html) -> Html {
        let label = |x: f64, y: f64, anchor: &str, text: &str| {
            html!(
                "<text class=\"faint\" x=\"{:.1}\" y=\"{:.1}\" text-anchor=\"{}\">{}</text>",
                x,
                y,
                anchor,
                text
            )
        };
        let [left, right, top, bottom] = MARGINS;
        let mut axes = label(-left, -11.0, "start", &self.up.title);
        axes += label(self.width / 2.0, self.height + 35.0, "middle", &self.across.title);
        for (x, text) in self.across.ticks.iter().map(|(value, text)| (self.x(*value), text)) {
            axes += html!("<path class=\"grid\" d=\"M{:.1} 0V{}\"/>", x, self.height + 4.0);
            axes += label(x, self.height + 17.0, "middle", text);
        }
        for (y, text) in self.up.ticks.iter().map(|(value, text)| (self.y(*value), text)) {
            axes += html!("<path class=\"grid\" d=\"M-4 {:.1}H{}\"/>", y, self.width);
            axes += label(-7.0, y + 4.0, "end", text);
        }
        html!(
            "<svg class=\"chart\" role=\"img\" aria-label=\"{0} by {1}\" width=\"{2}\" \
             viewBox=\"-{4} -{5} {2} {3}\">{6}{7}</svg>\n",
            self.up.title,
            self.across.title,
            left + self.width + right,
            top + self.height + bottom,
            left,
            top,
            axes,
            marks
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_cover_the_range() {
        let ticks = |range, finest| {
            let ticks = Axis::round("", range, finest).ticks;
            ticks.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(ticks((0.0, 1.0), 0.1), "0.0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(ticks((-131.0, -7.5), 0.1), "-150 -100 -50 0");
        assert_eq!(ticks((0.0, 2.0), 1.0), "0 1 2");
        assert_eq!(ticks((3.0, 3.0), 1.0), "3 4");
    }
}
