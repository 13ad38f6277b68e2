//! How often each kind of interval holds the truth, in repeated experiments.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use credint_conjugate::coverage::{self as study, CountStudy, NormalStudy, Study};
use credint_conjugate::{Counts, KnownSd, Trials};
use credint_core::Mass;
use credint_core::plumbing::Brief;

use crate::ask::Ask;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::grammar::distribution::Distribution;
use crate::grammar::lists::number;
use crate::prior::{Chosen, Prior};
use crate::refuse;
use crate::report::Fact;
use crate::setting::{KNOWN_SD, PRIOR, TRUTH};
use crate::simulation::Simulation;
use crate::source::update::model::Model;
use crate::source::update::models::{binomial, normal, poisson};
use crate::text::counted;
use crate::warning::Warning;

/// The truths on a curve: enough to show the teeth of a count's coverage.
const CURVE_POINTS: usize = 400;
/// The prior's tails that set a curve's range, which is then tripled.
const CURVE_TAIL: f64 = 0.05;
/// Without a proper prior, a curve runs to this expected count, or over this many sds on each side.
const CURVE_EVENTS: f64 = 30.0;
const CURVE_SDS: f64 = 3.0;

/// A study of an experiment's intervals.
///
/// ```
/// # use credint::coverage::Coverage;
/// # use credint::{Ask, Exec, Model};
/// let study = Coverage { prior: "beta(3, 3)".parse()?, ..Coverage::new(Model::BINOMIAL, 20.0) };
/// // On average over its prior, a credible interval holds the truth exactly as often as it says.
/// assert!((study.run(&Ask::default(), &Exec::default())?.rows[0].shares[1] - 0.95).abs() < 1e-9);
/// # Ok::<(), credint::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Coverage {
    /// One of [`Self::MODELS`].
    pub model: Model,
    /// The trials, the exposure, or the number of values.
    pub n: f64,
    /// The prior behind the credible intervals.
    pub prior: Prior,
    /// The true sd of one value, for the normal model.
    pub known_sd: Option<f64>,
    /// With none, the truth is drawn from the prior.
    pub truth: Vec<Truth>,
    /// Also finds [`Report::curve`].
    pub with_curve: bool,
}

/// The true value in each experiment. It is read from a number or from a distribution.
#[derive(Debug, Clone)]
pub enum Truth {
    /// Always this.
    Fixed(f64),
    /// Drawn afresh from this.
    Drawn(Distribution),
}

impl FromStr for Truth {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        number(text).map(Self::Fixed).or_else(|_| text.parse().map(Self::Drawn))
    }
}

impl Display for Truth {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(value) => value.fmt(f),
            Self::Drawn(distribution) => distribution.fmt(f),
        }
    }
}

/// What a [`Coverage`] study found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Report {
    /// The model, the prior and the method.
    pub facts: Vec<Fact>,
    /// The name of the confidence interval, such as `Wilson`.
    pub confidence_name: &'static str,
    /// One for each truth and mass.
    pub rows: Vec<Row>,
    /// Fixed truths across the prior's range, with their shares at the first mass.
    pub curve: Vec<(f64, [f64; 3])>,
    /// The doubts about it.
    pub warnings: Vec<Warning>,
}

/// The coverage at one truth and mass.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Row {
    /// The truth.
    pub truth: Truth,
    /// It is drawn from the prior, since none was given.
    pub is_prior: bool,
    /// The intervals' mass.
    pub mass: Mass,
    /// The coverage of the equal-tailed interval, the HPD and the confidence interval.
    pub shares: [f64; 3],
    /// Their standard errors, if they are simulated.
    pub errors: Option<[f64; 3]>,
}

/// What differs between the models.
struct Design {
    description: String,
    confidence_name: &'static str,
    /// The range of a curve where the prior gives none.
    usual_truths: [f64; 2],
}

impl Coverage {
    /// The models that can be studied.
    pub const MODELS: &[Model] = &[Model::BINOMIAL, Model::POISSON, Model::NORMAL];

    /// An experiment of size `n`, under Jeffreys' prior.
    pub fn new(model: Model, n: f64) -> Self {
        Self { model, n, prior: Prior::Jeffreys, known_sd: None, truth: Vec::new(), with_curve: false }
    }

    /// Runs the study. Of `ask` it takes the masses, and whether and how to simulate.
    pub fn run(&self, ask: &Ask, exec: &Exec) -> Result<Report> {
        ask.check()?;
        let n = self.n;
        let experiment = Experiment { request: self, ask, exec };
        match self.known_sd {
            Some(sd) if self.model == Model::NORMAL => {
                let description =
                    format!("normal, {} with known sd {}", counted(n, "value", "values"), Brief(sd));
                let design = Design {
                    description,
                    confidence_name: "z",
                    usual_truths: [-CURVE_SDS * sd, CURVE_SDS * sd],
                };
                let chosen = self.prior.choose::<KnownSd>(normal::WITH_KNOWN_SD.jeffreys)?;
                experiment.run(design, chosen, |prior, mass| NormalStudy::new(prior, n, sd, mass))
            }
            Some(_) => refuse!(Request, "{KNOWN_SD} is for the normal model"),
            None if self.model == Model::BINOMIAL => {
                let description = format!("binomial, {}", counted(n, "trial", "trials"));
                let design = Design { description, confidence_name: "Wilson", usual_truths: [0.0, 1.0] };
                let chosen = self.prior.choose::<Trials>(binomial::WORDS.jeffreys)?;
                experiment.run(design, chosen, |prior, mass| CountStudy::binomial(prior, n, mass))
            }
            None if self.model == Model::POISSON => {
                let description = format!("Poisson, exposure {}", Brief(n));
                let design =
                    Design { description, confidence_name: "Garwood", usual_truths: [0.0, CURVE_EVENTS / n] };
                let chosen = self.prior.choose::<Counts>(poisson::WORDS.jeffreys)?;
                experiment.run(design, chosen, |prior, mass| CountStudy::poisson(prior, n, mass))
            }
            None if self.model == Model::NORMAL => refuse!(Request, "the normal model needs {KNOWN_SD}"),
            None => {
                refuse!(Request, "coverage is for the models {:?}, not {}", Self::MODELS, self.model.name)
            }
        }
    }
}

struct Experiment<'a> {
    request: &'a Coverage,
    ask: &'a Ask,
    exec: &'a Exec,
}

impl Experiment<'_> {
    fn simulation(&self) -> Option<Simulation> {
        self.ask.simulate.map(|_| self.ask.simulation())
    }

    fn run<M: credint_conjugate::Model, S: Study>(
        &self,
        design: Design,
        chosen: Chosen<M>,
        build: impl Fn(credint_conjugate::Prior<M>, Mass) -> credint_core::Result<S>,
    ) -> Result<Report> {
        let truths = match (&self.request.truth[..], chosen.prior.within_range()?) {
            ([], Some(prior)) => vec![Truth::Drawn(prior.into())],
            ([], None) => refuse!(
                Request,
                "this prior is improper, so the truth cannot be drawn from it; give {TRUTH}, or a proper {PRIOR}"
            ),
            (given, _) => given.to_vec(),
        };
        let studies = self.ask.mass.iter().map(|&mass| build(chosen.prior.clone(), mass));
        let mut studies = studies.collect::<Result<Vec<S>, _>>()?;
        let mut rows = Vec::new();
        for truth in &truths {
            for (study, &mass) in studies.iter_mut().zip(&self.ask.mass) {
                rows.push(self.row(study, truth, mass)?);
            }
        }
        let mut curve = Vec::new();
        if self.request.with_curve {
            curve = self.curve(&mut studies[0], self.curve_range(&design, &chosen.prior)?)?;
        }
        let method = match self.simulation() {
            Some(Simulation { count, seed }) => {
                format!(
                    "simulation, {} with seed {}",
                    counted(count as f64, "experiment", "experiments"),
                    seed.0
                )
            }
            None => "exact".into(),
        };
        let facts = [("Model", design.description), ("Prior", chosen.note.described), ("Method", method)];
        let facts = facts.map(|(label, text)| Fact::new(label, text)).into();
        let warnings = Vec::from_iter(chosen.warning);
        Ok(Report { facts, confidence_name: design.confidence_name, rows, curve, warnings })
    }

    fn row(&self, study: &mut impl Study, truth: &Truth, mass: Mass) -> Result<Row> {
        self.exec.check()?;
        let studied = match truth {
            Truth::Fixed(value) => study::Truth::Fixed(*value),
            Truth::Drawn(distribution) => study::Truth::Drawn(distribution.inner.clone()),
        };
        let found = match self.simulation() {
            Some(Simulation { count, seed }) => study.simulate(&studied, count, seed),
            None => study.exact(&studied),
        }?;
        Ok(Row {
            truth: truth.clone(),
            is_prior: self.request.truth.is_empty(),
            mass,
            shares: found.shares(),
            errors: self.simulation().map(|simulation| found.errors(simulation.count)),
        })
    }

    /// The truths that the prior allows, and those that the user named.
    fn curve_range<M: credint_conjugate::Model>(
        &self,
        design: &Design,
        prior: &credint_conjugate::Prior<M>,
    ) -> Result<[f64; 2]> {
        let [mut lower, mut upper] = design.usual_truths;
        if let Some(prior) = prior.within_range()? {
            let (from, to) = (prior.quantile(CURVE_TAIL)?, prior.upper_quantile(CURVE_TAIL)?);
            lower = (from - (to - from)).max(M::RANGE.lower);
            upper = (to + (to - from)).min(M::RANGE.upper);
        }
        for truth in &self.request.truth {
            if let Truth::Fixed(value) = *truth {
                lower = lower.min(value);
                upper = upper.max(value);
            }
        }
        Ok([lower, upper])
    }

    fn curve(&self, study: &mut impl Study, [lower, upper]: [f64; 2]) -> Result<Vec<(f64, [f64; 3])>> {
        let point = |i: usize| {
            self.exec.check()?;
            let value = lower + (upper - lower) * (i as f64 + 0.5) / CURVE_POINTS as f64;
            let truth = study::Truth::Fixed(value);
            let found = match (study.exact(&truth), self.simulation()) {
                (Err(_), Some(Simulation { count, seed })) => {
                    study.simulate(&truth, count.div_ceil(CURVE_POINTS), seed)
                }
                (exact, _) => exact,
            };
            Ok((value, found?.shares()))
        };
        (0..CURVE_POINTS).map(point).collect()
    }
}
