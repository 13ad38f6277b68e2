//! The prior that matches two statements of belief.

use credint_conjugate::elicit::{Belief, Family, elicit};
use credint_core::plumbing::Brief;

use super::opened::{Needs, Open, Opened, Source};
use crate::error::Result;
use crate::message::Message;
use crate::method::Method;
use crate::posterior::{Body, Posterior, Stream};
use crate::refuse;
use crate::report::About;
use crate::setting::{MEAN, MODE, QUANTILE, SD};

/// The member of a family that meets exactly two beliefs. It is reported as a posterior would be.
///
/// ```
/// # use credint::conjugate::elicit::Family;
/// # use credint::{Ask, Beliefs, Exec};
/// let beliefs = Beliefs { mean: Some(2.0), sd: Some(1.0), ..Beliefs::about(Family::Gamma) };
/// let report = credint::run(beliefs, &Ask::default(), &Exec::default())?;
/// assert_eq!(format!("{:#}", report.rows[0].formula().unwrap()), "gamma(4, rate=2)");
/// # Ok::<(), credint::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Beliefs {
    /// The prior's family.
    pub family: Family,
    /// Its mean.
    pub mean: Option<f64>,
    /// Its mode.
    pub mode: Option<f64>,
    /// Its standard deviation.
    pub sd: Option<f64>,
    /// Pairs of a probability and the value that the prior lies below with it.
    pub quantile: Vec<(f64, f64)>,
}

impl Beliefs {
    /// No beliefs yet about a member of this family.
    pub fn about(family: Family) -> Self {
        Self { family, mean: None, mode: None, sd: None, quantile: Vec::new() }
    }

    fn pair(&self) -> Result<[Belief; 2]> {
        let moments = [self.mean.map(Belief::Mean), self.mode.map(Belief::Mode), self.sd.map(Belief::Sd)];
        let quantiles = self.quantile.iter().map(|&(p, x)| Belief::Quantile(p, x));
        let all: Vec<Belief> = moments.into_iter().flatten().chain(quantiles).collect();
        match all[..] {
            [first, second] => Ok([first, second]),
            _ => {
                refuse!(Request, "give exactly two of {MEAN}, {MODE}, {SD} and {QUANTILE}, not {}", all.len())
            }
        }
    }
}

/// What the observations that a prior of this family is worth are.
fn unit_of_worth(family: Family) -> &'static str {
    match family {
        Family::Beta => "trials",
        Family::Gamma => "events",
        Family::InverseGamma => "values, as the prior of a variance",
        Family::Normal | Family::LogNormal => "values",
    }
}

impl From<Beliefs> for Source {
    fn from(beliefs: Beliefs) -> Self {
        Self::new(beliefs)
    }
}

impl Open for Beliefs {
    fn open(self: Box<Self>, _: &Needs<'_>) -> Result<Opened> {
        let beliefs @ [first, second] = self.pair()?;
        let elicited = elicit(self.family, beliefs)?;
        let mut about = About { is_prior: true, ..About::default() };
        about.state("Beliefs", format!("{first} and {second}"));
        if let Some(observations) = elicited.observations {
            about.state("Worth", format!("{:.4} {}", Brief(observations), unit_of_worth(self.family)));
            about.figures.push(("observations", observations));
        }
        if let Some(other) = elicited.alternative {
            about.remarks.push(Message::new(format!("The more skewed {other:#} meets the same beliefs.")));
        }
        let prior =
            Posterior::new(String::new(), Body::Distribution(elicited.prior), Method::Exact, Stream(0));
        Ok(Opened::of(about, vec![prior], Vec::new()))
    }
}
