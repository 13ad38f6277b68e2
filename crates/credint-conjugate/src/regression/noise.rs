//! The posterior of the noise sd under a normal prior on the slopes.

use std::sync::Arc;

use credint_core::plumbing::Mesh;
use credint_core::{Error, LogDensity, Position, Result, SharedUnivariate, Tangent, Univariate};

/// The response, in directions that are independent given the sd.
#[derive(Debug, Clone)]
pub(super) struct Spectrum {
    /// For each direction that the predictors reach: the prior's sd of the response there, and the response.
    pub directions: Vec<(f64, f64)>,
    /// The number of other directions, and the sum of squares in them.
    pub spare: f64,
    pub residual_squares: f64,
}

impl Spectrum {
    /// With no spare direction the data cannot rule out zero noise, and 1/variance would leave it improper.
    pub fn needs_flat_prior(&self) -> bool {
        self.spare == 0.0
    }

    fn tangent(&self, sd: f64) -> Tangent {
        let power = self.spare + f64::from(u8::from(!self.needs_flat_prior()));
        let squares = if power == 0.0 { 0.0 } else { self.residual_squares / sd / sd };
        let mut sum = Tangent { ln_density: -power * sd.ln() - squares / 2.0, slope: (squares - power) / sd };
        for &(spread, response) in &self.directions {
            let total = sd.hypot(spread);
            let score = (response / total).powi(2);
            sum.ln_density -= total.ln() + score / 2.0;
            sum.slope += (score - 1.0) * (sd / total) / total;
        }
        sum
    }

    /// The sd's posterior, and a trapezoid rule for it in the log: weights and values.
    pub fn posterior(&self) -> Result<(SharedUnivariate, Vec<(f64, f64)>)> {
        let count = self.spare + self.directions.len() as f64;
        let total = (self.residual_squares
            + self.directions.iter().map(|direction| direction.1.powi(2)).sum::<f64>())
        .sqrt();
        if count < 3.0 || total == 0.0 || (self.spare > 0.0 && self.residual_squares == 0.0) {
            return Err(Error::Improper(
                "the noise sd needs four rows or more and a fit that is not exact; give a known sd".into(),
            ));
        }
        let marks = (-150..20).map(|i| total * (f64::from(i) / 4.0).exp()).collect();
        let spectrum = self.clone();
        let posterior =
            LogDensity::on_mesh(Mesh::new(0.0, f64::INFINITY, [], marks), move |sd: Position| {
                spectrum.tangent(sd.get())
            })?;
        // No peak in ln sd is narrower than 1/√(2 count), and the coefficients vary slowly with it.
        let (step, start) = ((0.6 / (2.0 * count).sqrt()).min(0.15), posterior.quantile(0.5)?);
        let ends =
            (posterior.quantile(1e-14)?, posterior.upper_quantile(1e-14_f64.powf(count / (count - 2.0)))?);
        let steps =
            ((ends.0 / start).ln() / step).floor() as i32..=((ends.1 / start).ln() / step).ceil() as i32;
        let nodes = steps
            .map(|i| start * (f64::from(i) * step).exp())
            .map(|sd| (sd * posterior.ln_density(sd).exp(), sd));
        let nodes = nodes.filter(|&(weight, sd)| weight * (sd / start).max(1.0).powi(2) > 1e-16).collect();
        Ok((Arc::new(posterior), nodes))
    }
}
