//! A plot of the branches that a search had reached, against the inputs that it had tried.

use askama::Template;
use askama::filters::Safe;

use crate::render::thousands;
use crate::report::SearchCurve;

/// The size of the area that the line is drawn in.
const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 120.0;

#[derive(Template)]
#[template(path = "plot.html")]
struct Plot<'a> {
    curve: &'a SearchCurve,
    has_labels: bool,
}

/// With axes and a caption.
pub fn figure(curve: &SearchCurve) -> Safe<String> {
    Safe(Plot { curve, has_labels: true }.to_string())
}

/// Small enough for a table's cell.
pub fn sparkline(curve: &SearchCurve) -> Safe<String> {
    Safe(Plot { curve, has_labels: false }.to_string())
}

impl Plot<'_> {
    /// Most branches come in the first few inputs, so the scale is logarithmic.
    fn x(&self, inputs: u64) -> f64 {
        (WIDTH * (inputs.max(1) as f64).ln() / (self.curve.inputs.max(2) as f64).ln()).round()
    }

    /// The steps of the line, as an SVG path.
    fn path(&self) -> String {
        let (mut path, mut reached) = (format!("M0 {HEIGHT}"), 0);
        for step in self.curve.reached_at.chunk_by(|a, b| self.x(*a) == self.x(*b)) {
            reached += step.len();
            let y = HEIGHT * (1.0 - reached as f64 / self.curve.branches.max(reached) as f64);
            path += &format!("H{}V{y:.1}", self.x(step[0]));
        }
        format!("{path}H{WIDTH}")
    }

    /// Each power of ten, with where it stands.
    fn ticks(&self) -> Vec<(f64, String)> {
        let powers = (0..=self.curve.inputs.max(1).ilog10()).map(|exponent| 10u64.pow(exponent));
        powers.map(|inputs| (self.x(inputs), thousands(inputs))).collect()
    }

    /// Whether a longer search would pay, in a sentence.
    fn caption(&self) -> String {
        let (curve, last) = (self.curve, self.curve.reached_at.last().copied().unwrap_or(0));
        let outlook = if curve.reached_at.len() >= curve.branches {
            "No branch is left, though a longer search may find more differences."
        } else if curve.is_rising() {
            "It was still reaching new ones, so a longer search should pay."
        } else {
            "The second half of the search reached no new one, so a case or an example for the rest should pay better than a longer search."
        };
        let (reached, total, inputs) = (curve.reached_at.len(), curve.branches, thousands(curve.inputs));
        format!("{reached} of {total} branches, the last at input {} of {inputs}. {outlook}", thousands(last))
    }
}
