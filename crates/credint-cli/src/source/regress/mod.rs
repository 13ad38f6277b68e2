//! `regress`: a linear regression, with ridge or the lasso as a prior.

mod formula;
mod terms;

use std::sync::Arc;

use credint_conjugate::regression::{Design, Lasso, LinearFit, NoiseEstimate, Quantity};
use credint_core::plumbing::Brief;
use credint_core::{Formula, Laplace, Normal};

use super::Source;
use super::priors::Keyword;
use crate::args::Regress;
use crate::error::{Result, refuse};
use crate::posterior::{Body, Method, Posterior, Role, SharedJoint};
use crate::render::counted;
use crate::report::{About, PriorNote};
use crate::syntax::{self, option_number};

enum SlopePrior {
    Flat,
    Normal(f64),
    Laplace(f64),
}

fn slope_prior(text: &str) -> Result<SlopePrior> {
    let formula = match Keyword::of(text) {
        Some(Keyword::Flat | Keyword::Jeffreys) => return Ok(SlopePrior::Flat),
        Some(_) => None,
        None => syntax::distribution(text).map_err(|error| error.within("--prior"))?.0.formula(),
    };
    match formula {
        Some(Formula::Family(Normal::SIGNATURE, parameters)) if parameters[0] == 0.0 => {
            Ok(SlopePrior::Normal(parameters[1]))
        }
        Some(Formula::Family(Laplace::SIGNATURE, parameters)) if parameters[0] == 0.0 => {
            Ok(SlopePrior::Laplace(parameters[1]))
        }
        _ => refuse!(
            "the prior on the slopes is flat, 'normal(0, tau)' for ridge, or 'laplace(0, b)' for the lasso"
        ),
    }
}

pub fn regress(arguments: &Regress) -> Result<Source> {
    let prior = slope_prior(&arguments.prior)?;
    let known_sd = arguments.known_sd.as_deref().map(|text| option_number("--known-sd", text)).transpose()?;
    let terms::Read { terms, design, file, warning } = terms::read(arguments)?;
    let design = if arguments.standardize { design.standardised()? } else { design };
    let mut quantities = vec![("intercept".to_string(), Quantity::Intercept)];
    quantities.extend(design.names().iter().enumerate().map(|(i, name)| (name.clone(), Quantity::Slope(i))));
    quantities.extend(known_sd.is_none().then(|| ("sd".into(), Quantity::Sd)));
    let mut about = About::default();
    about.facts.push(("Model", arguments.formula.trim().into()));
    about.facts.push(("File", format!("{file}, {}", counted(design.rows() as f64, "row", "rows"))));
    about.facts.extend(
        Some(terms.baselines()).filter(|all| !all.is_empty()).map(|all| ("Baseline", all.join(", "))),
    );
    about.facts.extend(
        arguments.standardize.then(|| ("Scale", "each predictor is centred and divided by its sd".into())),
    );
    for (i, text) in arguments.predict.iter().enumerate() {
        let name =
            if arguments.predict.len() == 1 { "prediction".into() } else { format!("prediction{}", i + 1) };
        about.facts.push(("Predicts", format!("{name}: a new observation at {}", text.trim())));
        quantities
            .push((name, Quantity::Prediction(terms.at(text).map_err(|error| error.within("--predict"))?)));
    }
    let mut fit = Fitting { design: &design, known_sd, about, quantities, prior: arguments.prior.trim() };
    let mut posteriors = match prior {
        SlopePrior::Flat => fit.linear(None),
        SlopePrior::Normal(sd) => fit.linear(Some(sd)),
        SlopePrior::Laplace(scale) => fit.lasso(scale),
    }?;
    // Slopes are compared with each other, or predictions are, if there are several.
    let is_arm = |quantity: &Quantity| {
        matches!(
            (quantity, arguments.predict.len() > 1),
            (Quantity::Slope(_), false) | (Quantity::Prediction(_), true)
        )
    };
    for (posterior, (_, quantity)) in posteriors.iter_mut().zip(&fit.quantities) {
        posterior.role = if is_arm(quantity) { Role::Main } else { Role::Secondary };
        posterior.prior = matches!(quantity, Quantity::Slope(_)).then_some(0);
    }
    Ok(Source::of(fit.about, posteriors, Vec::from_iter(warning)))
}

struct Fitting<'a> {
    design: &'a Design,
    prior: &'a str,
    known_sd: Option<f64>,
    quantities: Vec<(String, Quantity)>,
    about: About,
}

impl Fitting<'_> {
    fn describe_prior(&mut self, noise: &str) {
        let noise =
            self.known_sd.map_or(noise.into(), |sd| format!("the noise sd is known to be {}", Brief(sd)));
        self.about.priors.push(PriorNote::named(
            self.prior,
            format!("{} on each slope, flat on the intercept; {noise}", self.prior),
        ));
    }

    fn describe_penalty(&mut self, name: &str, formula: &str, penalty: f64, sd: f64) {
        self.about.facts.push((
            "Penalty",
            format!(
                "{name} with scikit-learn's alpha = {formula} = {:.6}, at sd {:.6}",
                Brief(penalty),
                Brief(sd)
            ),
        ));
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
        let marginals = self
            .quantities
            .iter()
            .map(|(_, quantity)| fit.marginal(quantity))
            .collect::<Result<Vec<_>, _>>()?;
        let joint: SharedJoint =
            Arc::new(fit.joint(self.quantities.iter().map(|(_, quantity)| quantity.clone()).collect()));
        let posterior = |(part, (marginal, (name, _))): (usize, (_, &(String, Quantity)))| {
            let mut posterior = Posterior::new(name.clone(), Body::Distribution(marginal), method, 0);
            posterior.link.part = Some((joint.clone(), part));
            posterior
        };
        Ok(marginals.into_iter().zip(&self.quantities).enumerate().map(posterior).collect())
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
        self.about.remarks.push(
            "The lasso is the posterior's mode. It has exact zeros, and comes with no interval.".into(),
        );
        let posterior = |(name, quantity): &(String, Quantity)| {
            Ok(Posterior::new(name.clone(), Body::Mode(lasso.mode(quantity)?), Method::Exact, 0))
        };
        self.quantities.iter().map(posterior).collect()
    }
}
