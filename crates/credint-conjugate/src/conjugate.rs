//! Bayes' rule where the posterior stays in the prior's family.

use credint_core::Result;

/// A posterior, and how well the prior predicted the data.
#[derive(Debug, Clone, PartialEq)]
pub struct Update<P> {
    /// The prior, updated by the data.
    pub posterior: P,
    /// The log of the data's marginal likelihood. Each data type says what it is the probability of.
    pub ln_evidence: f64,
}

/// A prior whose posterior, given `Data`, is of the same type.
///
/// ```
/// # use credint_conjugate::credint_core::Beta;
/// use credint_conjugate::{Conjugate, Trials};
///
/// let update = Beta::new(1.0, 1.0)?.update(&Trials::new(8, 12)?)?;
/// assert_eq!((update.posterior.a(), update.posterior.b()), (9.0, 5.0));
/// // A flat prior makes all 13 counts equally likely.
/// assert!((update.ln_evidence.exp() - 1.0 / 13.0).abs() < 1e-14);
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
pub trait Conjugate<Data>: Sized {
    /// The posterior alone, which is cheaper than a full update.
    ///
    /// # Errors
    /// Fails if the data do not fit the prior, or take a parameter out of its range.
    fn posterior(&self, data: &Data) -> Result<Self>;

    /// The log of the data's marginal likelihood.
    ///
    /// # Errors
    /// Fails if the data do not fit the prior, or take a parameter out of its range.
    fn ln_evidence(&self, data: &Data) -> Result<f64>;

    /// The posterior and the evidence.
    ///
    /// # Errors
    /// Fails if the data do not fit the prior, or take a parameter out of its range.
    fn update(&self, data: &Data) -> Result<Update<Self>> {
        Ok(Update { posterior: self.posterior(data)?, ln_evidence: self.ln_evidence(data)? })
    }
}

/// A sufficient statistic, which absorbs others in any order.
///
/// ```
/// use credint_conjugate::{Statistic, Trials};
///
/// let mut both_days = Trials::new(3, 10)?;
/// both_days.merge(&Trials::new(5, 12)?);
/// assert_eq!((both_days.successes(), both_days.trials()), (8.0, 22.0));
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
pub trait Statistic: Clone + Send + Sync + 'static {
    /// Adds the observations behind `other`.
    fn merge(&mut self, other: &Self);

    /// How many times more variable the merged observations are than the model allows, where that is beyond doubt.
    fn overdispersion(&self) -> Option<f64> {
        None
    }
}
