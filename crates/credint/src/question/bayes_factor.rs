//! The Bayes factors that a source found, since only it has the prior and the data.

use std::f64::consts::LN_10;

use super::kinds::{Context, OfEach, Subject};
use crate::report::{Answers, Cell, Column, Nesting, Row, Section};

struct BayesFactor;

pub(super) fn asked(context: &Context<'_>) -> Option<Box<dyn OfEach>> {
    context.about.has_bayes_factors.then(|| Box::new(BayesFactor) as _)
}

impl OfEach for BayesFactor {
    fn sections(&self) -> Vec<Section> {
        let log10 = |ln: f64| Cell::Amount { value: ln / LN_10, rounding: None };
        let columns = vec![
            Column::new("bayes_factor", |row| row.ln_bayes_factor().map(Cell::FromLog))
                .labelled_apart("BF10", "Bayes factor BF10"),
            Column::new("log10_bayes_factor", move |row| row.ln_bayes_factor().map(log10)),
        ];
        vec![Section { key: "bayes_factor", nesting: Nesting::Inline, columns }]
    }

    fn answer(&self, _: &Subject<'_>, _: &mut Answers) {}
}

impl Row {
    /// The natural log of BF10 against [`Update::bayes_factor`](crate::Update::bayes_factor).
    pub fn ln_bayes_factor(&self) -> Option<f64> {
        self.origin()?.ln_bayes_factor.as_ref()?.as_ref().ok().copied()
    }
}
