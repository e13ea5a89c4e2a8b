//! A hidden Markov model: its states, the moves between them, and what each emits.

use covigil_hmm::Model;

use super::chart::{Axis, Chart};
use super::html::{Html, figures, html, shaded_cell, table};

/// More states than this are clearer in the table alone.
const MAX_DRAWN_STATES: usize = 6;
/// More symbols than this are clearer in the charts alone.
const MAX_LISTED_SYMBOLS: usize = 32;
/// Shades and bars go by decades, since a rare symbol is what tells states apart.
const DECADES: f64 = 6.0;

pub fn section(model: &Model) -> Html {
    let states = 0..model.state_count();
    let headline = figures([
        (model.state_count().to_string(), "states"),
        (model.alarm.len().to_string(), "alarm states"),
        (model.symbol_count().to_string(), "symbols"),
    ]);
    let diagram = (states.len() <= MAX_DRAWN_STATES).then(|| diagram(model));
    let moves = states.clone().map(|state| {
        let leaving = 1.0 - model.transition[state][state];
        let stay = if leaving > 0.0 { format!("{:.1}", 1.0 / leaving) } else { "for ever".into() };
        let (start, moves) = (cells(&[model.start[state]]), cells(&model.transition[state]));
        html!("<th>{}</th>{}{}<td>{}</td>", name(model, state), start, moves, stay)
    });
    let targets = states.clone().map(|state| format!("To {}", model.state_name(state)));
    let heads = ["State".into(), "Start".into()].into_iter().chain(targets);
    let listed = (model.symbol_count() <= MAX_LISTED_SYMBOLS).then(|| {
        let symbols = (0..model.symbol_count()).map(|symbol| format!("Symbol {symbol}"));
        let row = |state| html!("<th>{}</th>{}", name(model, state), cells(&model.emission[state]));
        table(["State".into()].into_iter().chain(symbols), states.clone().map(row))
    });
    html!(
        "<h2>States</h2>{}{}{}<h2>What each state emits</h2>{}<div class=\"beside\">{}</div>",
        headline,
        diagram.unwrap_or_default(),
        table(heads.chain(["Mean stay in slots".into()]), moves),
        listed.unwrap_or_default(),
        states.map(|state| emissions(model, state)).collect::<Html>()
    )
}

fn name(model: &Model, state: usize) -> String {
    model.state_name(state) + if model.alarm.contains(&state) { " (alarm)" } else { "" }
}

fn colour(model: &Model, state: usize) -> &'static str {
    if model.alarm.contains(&state) { "alarm" } else { "calm" }
}

/// Three significant digits, and as many more as keep a number below 1 from reading as 1.
fn probability(value: f64) -> String {
    match value {
        0.0 | 1.0 => value.to_string(),
        ..1e-4 => format!("{value:.2e}"),
        _ => {
            let digits = (2.0 - value.log10().floor()).max(-(1.0 - value).log10().floor());
            format!("{value:.*}", digits as usize).trim_end_matches('0').into()
        }
    }
}

fn cells(row: &[f64]) -> Html {
    let share = |value: f64| (1.0 + value.log10() / DECADES).max(0.0);
    row.iter().map(|&value| shaded_cell(share(value), probability(value))).collect()
}

/// States in a row. Moves to the right arch above them, and moves to the left below.
fn diagram(model: &Model) -> Html {
    const GAP: f64 = 160.0;
    const RISE: f64 = 26.0;
    let count = model.state_count() as f64;
    let mut marks = Html::default();
    for (from, row) in model.transition.iter().enumerate() {
        let x = GAP * (from as f64 + 0.5);
        for (to, &value) in row.iter().enumerate().filter(|&(to, &p)| to != from && p > 0.0) {
            let span = to as f64 - from as f64;
            let (side, inset) = (-span.signum(), span.signum() * (50.0 - 9.0 * span.abs()));
            marks += html!(
                "<path class=\"edge\" marker-end=\"url(#arrow)\" d=\"M{} {}q{} {} {} 0\"/>\
                 <text class=\"faint\" text-anchor=\"middle\" x=\"{}\" y=\"{}\">{}</text>\n",
                x + inset,
                24.0 * side,
                GAP * span / 2.0 - inset,
                -2.0 * RISE * span,
                GAP * span - 2.0 * inset,
                x + GAP * span / 2.0,
                side * 33.0 - RISE * span + 4.0,
                probability(value)
            );
        }
        marks += html!(
            "<g transform=\"translate({})\" text-anchor=\"middle\"><title>{}</title>\
             <rect class=\"{}\" opacity=\".3\" x=\"-60\" y=\"-23\" width=\"120\" height=\"46\" \
             rx=\"12\"/><text y=\"-3\">{:.16}</text>\
             <text class=\"faint\" y=\"13\">stays {}</text></g>\n",
            x,
            name(model, from),
            colour(model, from),
            model.state_name(from),
            probability(row[from])
        );
    }
    let reach = RISE * count + 20.0;
    html!(
        "<svg class=\"chart\" role=\"img\" aria-label=\"states\" width=\"{0}\" \
         viewBox=\"0 -{1} {0} {2}\"><marker id=\"arrow\" orient=\"auto\" refX=\"8\" refY=\"4\" \
         markerWidth=\"8\" markerHeight=\"8\"><path fill=\"var(--faint)\" d=\"M0 0L8 4L0 8\"/>\
         </marker>{3}</svg>\n",
        GAP * count,
        reach,
        2.0 * reach,
        marks
    )
}

fn emissions(model: &Model, state: usize) -> Html {
    let last = model.symbol_count() as f64 - 1.0;
    let across = Axis::round("symbol", (0.0, last), 1.0).cut_to((-0.5, last + 0.5));
    let decades = [0.0, 2.0, 4.0, DECADES].map(|down| (-down, probability(10_f64.powf(-down))));
    let up = Axis { title: "probability".into(), range: (-DECADES, 0.0), ticks: decades.into() };
    let chart = Chart { width: 340.0, height: 110.0, across, up };
    let bar = |(symbol, value): (usize, &f64)| (symbol as f64 - 0.4, 0.8, value.log10());
    let bars = chart.bars(colour(model, state), model.emission[state].iter().enumerate().map(bar));
    html!("<div><h3>{}</h3>{}</div>", name(model, state), chart.draw(bars))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_probability_is_never_rounded_to_certainty() {
        let shown = [0.0, 1.0, 0.5, 0.12345, 0.00152, 0.99996, 3e-30].map(super::probability);
        assert_eq!(shown, ["0", "1", "0.5", "0.123", "0.00152", "0.99996", "3.00e-30"]);
    }
}
