//! How a tree does on labelled data: its rates, confusion matrix and ROC curve.

use covigil_tree::evaluate::{Confusion, Rate, Roc};

use super::chart::{Axis, Chart};
use super::html::{Html, figures, html, shaded_cell, table};
use crate::classifier::Measures;

pub fn section(measures: &Measures<'_>) -> Html {
    let Measures { classes, confusion, roc, .. } = measures;
    let percent = |rate: Rate| rate.share().map(|share| format!("{:.2}%", 100.0 * share));
    let headline = [
        (Some(confusion.total().to_string()), "labelled items"),
        (percent(confusion.accuracy()), "accuracy"),
        (measures.errors().and_then(|[rate, _]| percent(rate)), "false positives"),
        (measures.errors().and_then(|[_, rate]| percent(rate)), "false negatives"),
        (roc.as_ref().map(|roc| format!("{:.4}", roc.area())), "area under the curve"),
    ];
    html!(
        "<h2>On your labelled data</h2>{}{}<div class=\"beside\">{}{}</div>",
        figures(headline.into_iter().filter_map(|(value, caption)| Some((value?, caption)))),
        measures.caveat().map(|caveat| html!("<p>{}</p>", caveat)).unwrap_or_default(),
        matrix(classes, confusion),
        roc.as_ref().map(|roc| curve(classes, roc, confusion)).unwrap_or_default()
    )
}

fn matrix(classes: &[String], confusion: &Confusion) -> Html {
    let row = |(name, counts): (&String, &Vec<u64>)| {
        let total = counts.iter().sum::<u64>().max(1) as f64;
        let cells = counts.iter().map(|&count| shaded_cell(count as f64 / total, count));
        html!("<th>{}</th>{}", name, cells.collect::<Html>())
    };
    let heads = ["True \\ predicted"].into_iter().chain(classes.iter().map(String::as_str));
    let matrix = table(heads, classes.iter().zip(&confusion.counts).map(row));
    html!("<div><h3>Confusion matrix</h3>{}</div>", matrix)
}

fn curve(classes: &[String], roc: &Roc, confusion: &Confusion) -> Html {
    let axis = |class: usize| Axis::round(&format!("{} flagged", classes[class]), (0.0, 1.0), 0.1);
    let chart = Chart { width: 280.0, height: 280.0, across: axis(0), up: axis(1) };
    let share = |rate: Rate| rate.share().unwrap_or_default();
    let marks = html!(
        "<path class=\"edge\" stroke-dasharray=\"4\" d=\"M0 {}L{} 0\"/>{}\
         <circle class=\"alarm\" r=\"4\" cx=\"{:.1}\" cy=\"{:.1}\"/>",
        chart.height,
        chart.width,
        chart.line(roc.0.iter().copied()),
        chart.x(share(confusion.false_positives(1))),
        chart.y(1.0 - share(confusion.false_negatives(1)))
    );
    html!(
        "<div><h3>ROC curve</h3>{}<p>The dot is the threshold in use.</p></div>",
        chart.draw(marks)
    )
}
