//! Figures beside their targets, as a Markdown table.

use std::fmt;
use std::time::Duration;

/// The one unit of which more is better.
pub(crate) const RATE: &str = "calls/s";

/// The median of `count` samples, in milliseconds.
pub(crate) fn median_ms(count: usize, sample: impl FnMut(usize) -> Duration) -> f64 {
    let mut samples: Vec<_> = (0..count).map(sample).collect();
    samples.sort_unstable();
    samples[count / 2].as_secs_f64() * 1000.0
}

pub(crate) struct Row {
    pub(crate) measure: String,
    /// The size of the input.
    pub(crate) size: String,
    pub(crate) figure: f64,
    pub(crate) unit: &'static str,
    /// The most that the figure may be, or of a `RATE`, the least.
    pub(crate) target: Option<f64>,
    /// A floor measured in the same run and unit. The ratio to it carries over to other machines.
    pub(crate) baseline: Option<(&'static str, f64)>,
}

pub(crate) struct Table {
    pub(crate) rows: Vec<Row>,
    /// How the figures were taken.
    pub(crate) method: String,
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "| Measure | Input | Figure | Target | Ratio | Result |\n|---|--:|--:|--:|---|---|")?;
        for Row { measure, size, figure, unit, target, baseline } in &self.rows {
            let limit = target.map(|target| format!("{target} {unit}")).unwrap_or_default();
            let digits = if baseline.is_some_and(|(_, floor)| *figure < floor) { 2 } else { 1 };
            let ratio =
                baseline.map(|(name, floor)| format!("{:.digits$} × {name} ({floor:.3} {unit})", figure / floor));
            let is_met = |target| if *unit == RATE { *figure >= target } else { *figure <= target };
            let result = target.map_or("", |target| if is_met(target) { "met" } else { "**missed**" });
            let ratio = ratio.unwrap_or_default();
            writeln!(out, "| {measure} | {size} | {figure:.2} {unit} | {limit} | {ratio} | {result} |")?;
        }
        write!(out, "\n{}", self.method)
    }
}
