//! Line plots as SVG. Their text is the program's own, and is not escaped.

use std::fmt;

const WIDTH: f64 = 680.0;
const HEIGHT: f64 = 340.0;
const LEFT: f64 = 70.0;
const RIGHT: f64 = 480.0;
const TOP: f64 = 40.0;
const BOTTOM: f64 = 290.0;
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];

pub struct Plot {
    title: String,
    x: Axis,
    y: Axis,
    series: Vec<(String, Vec<(f64, f64)>)>,
}

#[derive(Clone, Copy)]
pub enum Axis {
    Linear(&'static str),
    /// For positive values only.
    Log(&'static str),
}

impl Plot {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, series: Vec::new() }
    }

    /// Extends the line of that name, or starts it.
    pub fn add(&mut self, name: &str, x: f64, y: f64) {
        match self.series.iter_mut().find(|(known, _)| known == name) {
            Some((_, points)) => points.push((x, y)),
            None => self.series.push((name.into(), vec![(x, y)])),
        }
    }
}

impl Axis {
    fn label(self) -> &'static str {
        let (Self::Linear(label) | Self::Log(label)) = self;
        label
    }

    /// Round values that enclose `values`: at least two, ascending.
    fn ticks(self, values: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
        let (least, most) =
            (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
        let round = |digits: &'static [u8]| {
            (-20..20).flat_map(move |power| {
                digits.iter().map(move |&d| f64::from(d) * 10f64.powi(power))
            })
        };
        if let Self::Log(_) = self {
            let all: Vec<_> = round(if most / least > 200.0 { &[1] } else { &[1, 2, 5] }).collect();
            let first = all.partition_point(|&tick| tick <= least).saturating_sub(1);
            return all[first..=all.partition_point(|&tick| tick < most).max(first + 1)].to_vec();
        }
        let span = if most > least { most - least } else { 1.0 };
        let step = round(&[1, 2, 5]).find(|step| span / step <= 6.0).unwrap_or(span);
        let first = (least / step).floor() as i64;
        (first..=((most / step).ceil() as i64).max(first + 1)).map(|k| k as f64 * step).collect()
    }

    /// Where `value` lies between the first tick, at `from`, and the last, at `to`.
    fn place(self, ticks: &[f64], value: f64, (from, to): (f64, f64)) -> f64 {
        let scale = |value: f64| if let Self::Log(_) = self { value.ln() } else { value };
        let (first, last) = (scale(ticks[0]), scale(ticks[ticks.len() - 1]));
        (from + (to - from) * (scale(value) - first) / (last - first)).round()
    }
}

fn tick_label(value: f64) -> String {
    let tiny = value != 0.0 && value.abs() < 1e-3;
    if tiny { format!("{:e}", value as f32) } else { (value as f32).to_string() }
}

impl fmt::Display for Plot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let points = self.series.iter().flat_map(|(_, points)| points);
        let x_ticks = self.x.ticks(points.clone().map(|point| point.0));
        let y_ticks = self.y.ticks(points.map(|point| point.1));
        let across = |x| self.x.place(&x_ticks, x, (LEFT, RIGHT));
        let up = |y| self.y.place(&y_ticks, y, (BOTTOM, TOP));
        let text = |x: f64, y: f64, anchor: &str, text: &str| {
            format!(r#"<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>"#)
        };

        write!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}""#
        )?;
        writeln!(out, r#" font-family="sans-serif" font-size="12">"#)?;
        writeln!(out, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
        writeln!(out, r#"<g font-size="15">{}</g>"#, text(LEFT, 22.0, "start", &self.title))?;
        for &tick in &x_ticks {
            let (x, label) = (across(tick), tick_label(tick));
            let label = text(x, BOTTOM + 17.0, "middle", &label);
            writeln!(out, r#"<path d="M{x} {TOP}V{BOTTOM}" stroke="gainsboro"/>{label}"#)?;
        }
        for &tick in &y_ticks {
            let (y, label) = (up(tick), text(LEFT - 6.0, up(tick) + 4.0, "end", &tick_label(tick)));
            writeln!(out, r#"<path d="M{LEFT} {y}H{RIGHT}" stroke="gainsboro"/>{label}"#)?;
        }
        writeln!(out, "{}", text((LEFT + RIGHT) / 2.0, HEIGHT - 12.0, "middle", self.x.label()))?;
        let label = text(-(TOP + BOTTOM) / 2.0, 18.0, "middle", self.y.label());
        writeln!(out, r#"<g transform="rotate(-90)">{label}</g>"#)?;

        for (index, (name, points)) in self.series.iter().enumerate() {
            let (colour, row) = (COLOURS[index % COLOURS.len()], TOP + 8.0 + 20.0 * index as f64);
            let placed: Vec<_> = points.iter().map(|&(x, y)| (across(x), up(y))).collect();
            let line: String = placed.iter().map(|(x, y)| format!("{x},{y} ")).collect();
            write!(out, r#"<polyline points="{line}" fill="none" stroke="{colour}""#)?;
            writeln!(out, r#" stroke-width="2"/>"#)?;
            for (x, y) in placed.into_iter().chain([(RIGHT + 22.0, row)]) {
                write!(out, r#"<circle cx="{x}" cy="{y}" r="3.5" fill="{colour}"/>"#)?;
            }
            writeln!(out, "{}", text(RIGHT + 32.0, row + 4.0, "start", name))?;
        }
        writeln!(out, "</svg>")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_enclose_the_values() {
        let labels = |axis: Axis, values: &[f64]| {
            axis.ticks(values.iter().copied()).into_iter().map(tick_label).collect::<Vec<_>>()
        };
        assert_eq!(
            labels(Axis::Linear(""), &[0.13, 0.58]),
            ["0.1", "0.2", "0.3", "0.4", "0.5", "0.6"]
        );
        assert_eq!(labels(Axis::Log(""), &[2.0, 30.0]), ["2", "5", "10", "20", "50"]);
        assert_eq!(labels(Axis::Log(""), &[3e-4, 0.5]), ["1e-4", "0.001", "0.01", "0.1", "1"]);
        assert_eq!(labels(Axis::Log(""), &[5.0]), ["5", "10"]);
    }
}
