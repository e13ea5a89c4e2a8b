//! Markdown tables, printed row by row as the results come in.

pub struct Table {
    columns: usize,
}

impl Table {
    /// Prints the header. The first column is text and the others are figures.
    pub fn start(header: &[&str]) -> Self {
        println!("\n| {} |\n| --- |{}", header.join(" | "), " ---: |".repeat(header.len() - 1));
        Self { columns: header.len() }
    }

    pub fn row(&self, cells: &[String]) {
        assert_eq!(cells.len(), self.columns);
        println!("| {} |", cells.join(" | "));
    }
}

/// Three significant digits, or all before the point.
pub fn figure(value: f64) -> String {
    let decimals = if value == 0.0 { 0.0 } else { 2.0 - value.abs().log10().floor() };
    format!("{value:.*}", decimals.max(0.0) as usize)
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
