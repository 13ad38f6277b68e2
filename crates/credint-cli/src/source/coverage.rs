//! `coverage`: how often each interval holds the truth.

use credint_conjugate::coverage::{CountStudy, NormalStudy, Study, Truth};
use credint_conjugate::{Counts, KnownSd, Model, Prior, Trials};
use credint_core::Mass;
use credint_core::plumbing::Brief;

use super::priors::{Chosen, choose};
use super::update::{JEFFREYS_OF_A_MEAN, JEFFREYS_OF_A_POISSON_RATE};
use crate::args::{self, CoverageModel};
use crate::error::{Result, refuse};
use crate::question::Settings;
use crate::render::counted;
use crate::report::{CoverageReport, CoverageRow};
use crate::syntax::{self, option_number};

const CURVE_POINTS: usize = 400;

pub fn coverage(arguments: &args::Coverage, settings: &Settings) -> Result<CoverageReport> {
    let size = option_number("--n", &arguments.n)?;
    let known_sd = arguments.known_sd.as_deref().map(|text| option_number("--known-sd", text)).transpose()?;
    let experiment = |model, confidence_name, usual_truths| Experiment {
        arguments,
        settings,
        model,
        confidence_name,
        usual_truths,
    };
    match (arguments.model, known_sd) {
        (CoverageModel::Binomial, None) => {
            experiment(format!("binomial, {}", counted(size, "trial", "trials")), "Wilson", [0.0, 1.0])
                .run(choose::<Trials>(&arguments.prior, "")?, |prior, mass| {
                    CountStudy::binomial(prior, size, mass)
                })
        }
        (CoverageModel::Poisson, None) => {
            experiment(format!("Poisson, exposure {}", Brief(size)), "Garwood", [0.0, 30.0 / size])
                .run(choose::<Counts>(&arguments.prior, JEFFREYS_OF_A_POISSON_RATE)?, |prior, mass| {
                    CountStudy::poisson(prior, size, mass)
                })
        }
        (CoverageModel::Normal, Some(sd)) => experiment(
            format!("normal, {} with known sd {}", counted(size, "value", "values"), Brief(sd)),
            "z",
            [-3.0 * sd, 3.0 * sd],
        )
        .run(choose::<KnownSd>(&arguments.prior, JEFFREYS_OF_A_MEAN)?, |prior, mass| {
            NormalStudy::new(prior, size, sd, mass)
        }),
        (CoverageModel::Normal, None) => refuse!("the normal model needs --known-sd"),
        (_, Some(_)) => refuse!("--known-sd is for the normal model"),
    }
}

struct Experiment<'a> {
    arguments: &'a args::Coverage,
    settings: &'a Settings,
    model: String,
    confidence_name: &'static str,
    /// The range to plot where the prior gives none.
    usual_truths: [f64; 2],
}

impl Experiment<'_> {
    fn truths<M: Model>(&self, chosen: &Chosen<M>) -> Result<Vec<(String, Truth)>> {
        let parse = |text: &String| match syntax::number(text) {
            Ok(value) => Ok((value.to_string(), Truth::Fixed(value))),
            Err(_) => Ok((
                text.trim().into(),
                Truth::Drawn(syntax::distribution(text).map_err(|error| error.within("--truth"))?.0),
            )),
        };
        match (&self.arguments.truth[..], chosen.prior.within_range()?) {
            ([], Some(prior)) => Ok(vec![(chosen.note.written.clone(), Truth::Drawn(prior))]),
            ([], None) => refuse!(
                "this prior is improper, so the truth cannot be drawn from it; give --truth, or a proper --prior"
            ),
            (texts, _) => texts.iter().map(parse).collect(),
        }
    }

    fn run<M: Model, S: Study>(
        self,
        chosen: Chosen<M>,
        build: impl Fn(Prior<M>, Mass) -> credint_core::Result<S>,
    ) -> Result<CoverageReport> {
        let (simulation, truths) = (self.settings.simulation, self.truths(&chosen)?);
        let mut studies = self
            .settings
            .masses
            .iter()
            .map(|&mass| build(chosen.prior.clone(), mass))
            .collect::<Result<Vec<S>, _>>()?;
        let mut rows = Vec::new();
        for (text, truth) in &truths {
            for (study, &mass) in studies.iter_mut().zip(&self.settings.masses) {
                let found = if simulation.is_forced {
                    study.simulate(truth, simulation.count, simulation.seed)
                } else {
                    study.exact(truth)
                }?;
                rows.push(CoverageRow {
                    truth: text.clone(),
                    fixed_truth: if let Truth::Fixed(value) = truth { Some(*value) } else { None },
                    is_prior: self.arguments.truth.is_empty(),
                    mass,
                    shares: found.shares(),
                    errors: simulation.is_forced.then(|| found.errors(simulation.count)),
                });
            }
        }
        let curve = if self.settings.wants_plot() {
            self.curve(&chosen, &rows, &mut studies[0])?
        } else {
            Vec::new()
        };
        let trials = counted(simulation.count as f64, "experiment", "experiments");
        let method = if simulation.is_forced {
            format!("simulation, {trials} with seed {}", simulation.seed.0)
        } else {
            "exact".into()
        };
        Ok(CoverageReport {
            facts: vec![("Model", self.model), ("Prior", chosen.note.described), ("Method", method)],
            confidence_name: self.confidence_name,
            rows,
            curve,
            warnings: Vec::from_iter(chosen.warning),
        })
    }

    /// Coverage across the truths that the prior allows, and those that the user named.
    fn curve<M: Model>(
        &self,
        chosen: &Chosen<M>,
        rows: &[CoverageRow],
        study: &mut impl Study,
    ) -> Result<Vec<(f64, [f64; 3])>> {
        let [mut lower, mut upper] = self.usual_truths;
        if let Some(prior) = chosen.prior.within_range()? {
            let (from, to) = (prior.quantile(0.05)?, prior.upper_quantile(0.05)?);
            (lower, upper) =
                ((from - (to - from)).max(M::RANGE.lower), (to + (to - from)).min(M::RANGE.upper));
        }
        for truth in rows.iter().filter_map(|row| row.fixed_truth) {
            (lower, upper) = (lower.min(truth), upper.max(truth));
        }
        let simulation = self.settings.simulation;
        let point = |i: usize| {
            let truth = lower + (upper - lower) * (i as f64 + 0.5) / CURVE_POINTS as f64;
            let found = match study.exact(&Truth::Fixed(truth)) {
                Err(_) if simulation.is_forced => study.simulate(
                    &Truth::Fixed(truth),
                    simulation.count.div_ceil(CURVE_POINTS),
                    simulation.seed,
                ),
                exact => exact,
            };
            Ok((truth, found?.shares()))
        };
        (0..CURVE_POINTS).map(point).collect()
    }
}
