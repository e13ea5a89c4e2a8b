//! Markup that can only be built from literals and escaped text.

use std::fmt::{self, Display, Write};

/// HTML or SVG. All that comes from a file gets in through [`html!`], which escapes it.
#[derive(Default, Clone)]
pub struct Html(pub(super) String);

/// What may fill a `{}` of [`html!`].
pub trait Fill {
    fn fill(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result;
}

impl Fill for Html {
    fn fill(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl<T: Display> Fill for T {
    fn fill(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match out.precision() {
            Some(digits) => format!("{self:.digits$}"),
            None => self.to_string(),
        };
        covigil_ingest::printable(&text).chars().try_for_each(|c| match c {
            '<' | '>' | '&' | '"' | '\'' => write!(out, "&#{};", u32::from(c)),
            _ => out.write_char(c),
        })
    }
}

pub struct Filled<'a, T>(pub &'a T);

impl<T: Fill> Display for Filled<'_, T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fill(out)
    }
}

/// As `format!`, with each argument escaped unless it is [`Html`]. `concat!` keeps the template
/// from capturing a variable, which would pass unescaped.
macro_rules! html {
    ($template:literal $(, $fill:expr)* $(,)?) => {
        $crate::report::html::Html(format!(
            concat!($template) $(, $crate::report::html::Filled(&$fill))*
        ))
    };
}
pub(crate) use html;

impl std::ops::AddAssign for Html {
    fn add_assign(&mut self, more: Self) {
        self.0 += &more.0;
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

/// A table, from its column heads and the cells of each row.
pub fn table<H: Fill>(
    heads: impl IntoIterator<Item = H>,
    rows: impl IntoIterator<Item = Html>,
) -> Html {
    let heads: Html = heads.into_iter().map(|head| html!("<th>{}</th>", head)).collect();
    let rows: Html = rows.into_iter().map(|cells| html!("<tr>{}</tr>\n", cells)).collect();
    html!("<div class=\"wide\"><table><tr>{}</tr>\n{}</table></div>\n", heads, rows)
}

/// A cell that is the darker the nearer `share` is to 1.
pub fn shaded_cell(share: f64, text: impl Fill) -> Html {
    html!("<td style=\"background: rgb(59 130 196 / {:.2})\">{}</td>", 0.6 * share, text)
}

/// A row of headline figures, each below its caption.
pub fn figures<'a>(figures: impl IntoIterator<Item = (String, &'a str)>) -> Html {
    let figure = |(value, caption)| html!("<div>{}<b>{}</b></div>", caption, value);
    html!("<div class=\"figures\">{}</div>\n", figures.into_iter().map(figure).collect::<Html>())
}

/// A whole page. It loads nothing and runs nothing, and tells the browser to allow neither.
pub fn page(title: &str, body: Html) -> String {
    let page = html!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{0}</title>\n<style>\n{1}</style>\n<h1>{0}</h1>\n{2}</html>\n",
        title,
        Html(include_str!("style.css").into()),
        body
    );
    page.0
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_is_escaped_once_and_markup_never() {
        let inner = html!("<i title=\"{}\">{:.1}</i>", "\"><a&\n", 0.26);
        assert_eq!(html!("<p>{}", inner).0, "<p><i title=\"&#34;&#62;&#60;a&#38;\\n\">0.3</i>");
    }
}
