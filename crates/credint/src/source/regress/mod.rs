//! A linear regression, with ridge or the lasso as a prior.

mod factors;
mod formula;
mod terms;

use std::sync::Arc;

use credint_conjugate::regression::{Design, Lasso, LinearFit, NoiseEstimate, Quantity};
use credint_core::plumbing::Brief;
use credint_core::simulate::{Joint, Seed};
use credint_core::{Formula, Laplace, Normal, SharedUnivariate};
use terms::Terms;

use super::opened::{Needs, Open, Opened, Source};
use crate::error::{Result, Within};
use crate::frame::Frame;
use crate::frame::expression::names_in;
use crate::message::Message;
use crate::method::Method;
use crate::posterior::{Body, Fit, Posterior, Role, Stream};
use crate::prior::Prior;
use crate::refuse;
use crate::report::{About, PriorNote};
use crate::setting::PREDICT;
use crate::text::counted;

/// A linear regression. It gives the posteriors of `intercept`, of each slope, and of `sd` unless that is known.
///
/// ```
/// # use credint::frame::Table;
/// # use credint::{Ask, Exec, Regress};
/// let table = Table::new().with_numbers("x", [1, 2, 3, 4, 5]).with_numbers("y", [2.1, 3.9, 6.2, 7.8, 10.0]);
/// let report = credint::run(Regress::new("y ~ x", table), &Ask::default(), &Exec::default())?;
/// assert!((report.row("x")?.summary().unwrap().median - 1.97).abs() < 1e-12);
/// # Ok::<(), credint::Error>(())
/// ```
#[derive(Debug)]
pub struct Regress {
    /// Such as `y ~ a + b`, with the meaning that R gives it.
    pub formula: String,
    /// The table.
    pub data: Box<dyn Frame>,
    /// The prior on each slope: flat, `normal(0, tau)` for ridge, or `laplace(0, b)` for the lasso.
    pub prior: Prior,
    /// The true sd of the noise.
    pub known_sd: Option<f64>,
    /// Centres the predictors, divides each by its sd, and reports on that scale.
    pub standardize: bool,
    /// Adds a new observation at each of these, such as `a=3, b=150`.
    pub predict: Vec<String>,
}

impl Regress {
    /// Least squares, which is the fit under a flat prior.
    pub fn new(formula: impl Into<String>, data: impl Frame + 'static) -> Self {
        let (formula, data) = (formula.into(), Box::new(data));
        Self { formula, data, prior: Prior::Flat, known_sd: None, standardize: false, predict: Vec::new() }
    }

    /// Every name that a formula could be asking of its table, by which a reader can choose among sheets.
    ///
    /// Fails unless the text has two sides.
    pub fn column_hints(formula: &str) -> Result<Vec<String>> {
        let (response, right_side) = terms::sides(formula)?;
        Ok([names_in(response), formula::names(right_side)].concat())
    }
}

impl From<Regress> for Source {
    fn from(regress: Regress) -> Self {
        Self::new(regress)
    }
}

enum SlopePrior {
    Flat,
    /// With its sd.
    Normal(f64),
    /// With its scale.
    Laplace(f64),
}

impl SlopePrior {
    fn of(prior: &Prior) -> Result<Self> {
        match (prior, prior.distribution()?.and_then(|distribution| distribution.formula())) {
            (Prior::Flat | Prior::Jeffreys, _) => Ok(Self::Flat),
            (_, Some(Formula::Family(Normal::SIGNATURE, given))) if given[0] == 0.0 => {
                Ok(Self::Normal(given[1]))
            }
            (_, Some(Formula::Family(Laplace::SIGNATURE, given))) if given[0] == 0.0 => {
                Ok(Self::Laplace(given[1]))
            }
            _ => refuse!(
                Request,
                "the prior on the slopes is flat, 'normal(0, tau)' for ridge, or 'laplace(0, b)' for the lasso"
            ),
        }
    }
}

impl Open for Regress {
    fn open(self: Box<Self>, needs: &Needs<'_>) -> Result<Opened> {
        let Self { formula, data, prior, known_sd, standardize, predict } = *self;
        let slope_prior = SlopePrior::of(&prior)?;
        let (terms, design, warnings) = terms::read(data, &formula, needs.exec)?;
        let design = if standardize { design.standardised()? } else { design };

        let mut fitting = Fitting::new(&design, prior, known_sd);
        fitting.describe(&formula, &terms, standardize);
        fitting.add_predictions(&predict, &terms)?;
        let mut posteriors = match slope_prior {
            SlopePrior::Flat => fitting.linear(None),
            SlopePrior::Normal(sd) => fitting.linear(Some(sd)),
            SlopePrior::Laplace(scale) => fitting.lasso(scale),
        }?;
        for (posterior, (name, quantity)) in posteriors.iter_mut().zip(fitting.quantities) {
            let is_slope = matches!(quantity, Quantity::Slope(_));
            // Several predictions are compared with each other, and otherwise the slopes are.
            let is_arm =
                if predict.len() > 1 { matches!(quantity, Quantity::Prediction(_)) } else { is_slope };
            // A predictor keeps its name, and a row of the fit's own gives way to it.
            posterior.name =
                if !is_slope && design.names().contains(&name) { format!("({name})") } else { name };
            posterior.role = if is_arm { Role::Main } else { Role::Secondary };
            posterior.prior = is_slope.then_some(0);
        }
        Ok(Opened::of(fitting.about, posteriors, warnings))
    }
}

/// The joint posterior of a regression's quantities.
struct Coefficients {
    marginals: Vec<SharedUnivariate>,
    joint: Box<dyn Joint + Send + Sync>,
}

impl Fit for Coefficients {
    fn marginal(&self, member: usize) -> Result<SharedUnivariate> {
        Ok(self.marginals[member].clone())
    }

    fn draws(&self, members: &[usize], count: usize, seed: Seed) -> Result<Vec<Vec<f64>>> {
        Ok(self.joint.columns(members, count, seed)?)
    }
}

struct Fitting<'a> {
    design: &'a Design,
    prior: Prior,
    known_sd: Option<f64>,
    /// What gets a row, with the row's name.
    quantities: Vec<(String, Quantity)>,
    about: About,
}

impl<'a> Fitting<'a> {
    fn new(design: &'a Design, prior: Prior, known_sd: Option<f64>) -> Self {
        let mut quantities = vec![("intercept".to_string(), Quantity::Intercept)];
        quantities
            .extend(design.names().iter().enumerate().map(|(i, name)| (name.clone(), Quantity::Slope(i))));
        quantities.extend(known_sd.is_none().then(|| ("sd".into(), Quantity::Sd)));
        Self { design, prior, known_sd, quantities, about: About::default() }
    }

    fn describe(&mut self, formula: &str, terms: &Terms, is_standardised: bool) {
        self.about.state("Model", formula.trim());
        let rows = counted(self.design.rows() as f64, "row", "rows");
        self.about.state("File", format!("{}, {rows}", terms.schema.name));
        let baselines = terms.baselines();
        if !baselines.is_empty() {
            self.about.state("Baseline", baselines.join(", "));
        }
        if is_standardised {
            self.about.state("Scale", "each predictor is centred and divided by its sd");
        }
    }

    fn add_predictions(&mut self, texts: &[String], terms: &Terms) -> Result<()> {
        for (text, number) in texts.iter().zip(1..) {
            let name = if texts.len() == 1 { "prediction".into() } else { format!("prediction{number}") };
            self.about.state("Predicts", format!("{name}: a new observation at {}", text.trim()));
            self.quantities.push((name, Quantity::Prediction(terms.at(text).within(PREDICT)?)));
        }
        Ok(())
    }

    /// `noise` says how the noise sd is found, if it is not known.
    fn describe_prior(&mut self, noise: &str) {
        let noise =
            self.known_sd.map_or(noise.into(), |sd| format!("the noise sd is known to be {}", Brief(sd)));
        let described = format!("{} on each slope, flat on the intercept; {noise}", self.prior);
        self.about.add_prior(PriorNote::named(self.prior.to_string(), described));
    }

    fn describe_penalty(&mut self, name: &str, formula: &str, penalty: f64, sd: f64) {
        let (alpha, sd) = (Brief(penalty), Brief(sd));
        self.about.state(
            "Penalty",
            format!("{name} with scikit-learn's alpha = {formula} = {alpha:.6}, at sd {sd:.6}"),
        );
        self.about.figures.push(("penalty", penalty));
    }

    fn linear(&mut self, prior_sd: Option<f64>) -> Result<Vec<Posterior>> {
        let fit = match prior_sd {
            Some(prior_sd) => LinearFit::ridge(self.design, prior_sd, self.known_sd),
            None => LinearFit::flat(self.design, self.known_sd),
        }?;
        self.describe_prior(if fit.has_flat_noise_prior() {
            "flat on the noise sd, as the rows can be fitted exactly"
        } else {
            "1/variance on the noise"
        });
        if prior_sd.is_some() {
            let (penalty, sd) = fit.penalty()?;
            self.describe_penalty("ridge", "sd²/tau²", penalty, sd);
        }
        let method = if fit.is_integrated() { Method::Quadrature } else { Method::Exact };
        let quantities: Vec<Quantity> =
            self.quantities.iter().map(|(_, quantity)| quantity.clone()).collect();
        let marginals = quantities.iter().map(|quantity| fit.marginal(quantity)).collect::<Result<_, _>>()?;
        let fit: Arc<dyn Fit> = Arc::new(Coefficients { marginals, joint: Box::new(fit.joint(quantities)) });
        Ok((0..self.quantities.len())
            .map(|index| Posterior::member_of(&fit, index, method, Stream(0)))
            .collect())
    }

    fn lasso(&mut self, scale: f64) -> Result<Vec<Posterior>> {
        let lasso = Lasso::fit(self.design, scale, self.known_sd)?;
        self.describe_prior(match lasso.noise_estimate() {
            NoiseEstimate::MatchingRidge => {
                "the noise sd is its posterior median under the normal prior of equal variance"
            }
            _ => "the noise sd is the residual sd of least squares",
        });
        self.describe_penalty("lasso", "sd²/(n·b)", lasso.penalty(), lasso.mode(&Quantity::Sd)?);
        let remark = "The lasso is the posterior's mode. It has exact zeros, and comes with no interval.";
        self.about.remarks.push(Message::new(remark));
        let posterior = |(_, quantity): &(String, Quantity)| {
            Ok(Posterior::new(String::new(), Body::Mode(lasso.mode(quantity)?), Method::Exact, Stream(0)))
        };
        self.quantities.iter().map(posterior).collect()
    }
}
