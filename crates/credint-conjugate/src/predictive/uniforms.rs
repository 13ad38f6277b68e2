use credint_core::plumbing::check;
use credint_core::{Result, Support, Univariate};

/// The work at each point grows as the square of the number of values, and each value adds a break to an integral.
const MOST_VALUES: usize = 30;
/// Landmarks this many to the unit are closer than the narrowest sd, which is 1/√360.
const LANDMARK_STEPS: u32 = 24;

/// The mean of a few standard uniforms: Bates's distribution.
pub(crate) struct MeanOfUniforms {
    count: usize,
}

#[derive(Clone, Copy)]
enum Curve {
    Density,
    Cdf,
}

impl MeanOfUniforms {
    pub fn new(count: f64) -> Result<Self> {
        let name = "the number of new values";
        let is_small = (1.0..=MOST_VALUES as f64).contains(&check::count(name, count)?);
        check::that(is_small, name, count, "from 1 to 30 for this model")?;
        Ok(Self { count: count as usize })
    }

    /// A curve of the sum at `x`, by the B-spline recurrence, in which nothing cancels.
    fn of_sum(&self, curve: Curve, x: f64) -> f64 {
        // The curve of a sum of n values, at x, x − 1 and so on. It starts with n = 1.
        let mut values = [0.0; MOST_VALUES];
        for (shift, value) in values.iter_mut().enumerate().take(self.count) {
            let y = x - shift as f64;
            *value = match curve {
                Curve::Density => f64::from((0.0..1.0).contains(&y)),
                Curve::Cdf => y.clamp(0.0, 1.0),
            };
        }
        for n in 2..=self.count {
            let degree = match curve {
                Curve::Density => n - 1,
                Curve::Cdf => n,
            };
            for shift in 0..=self.count - n {
                let y = x - shift as f64;
                values[shift] = (y * values[shift] + (n as f64 - y) * values[shift + 1]) / degree as f64;
            }
        }
        values[0]
    }
}

impl Univariate for MeanOfUniforms {
    fn support(&self) -> Support {
        Support::UNIT
    }

    fn ln_density(&self, x: f64) -> f64 {
        let count = self.count as f64;
        (count * self.of_sum(Curve::Density, count * x.min(1.0 - x))).ln()
    }

    fn cdf(&self, x: f64) -> f64 {
        self.of_sum(Curve::Cdf, self.count as f64 * x.clamp(0.0, 1.0))
    }

    fn sf(&self, x: f64) -> f64 {
        self.cdf(1.0 - x)
    }

    fn landmarks(&self) -> Vec<f64> {
        (1..LANDMARK_STEPS).map(|i| f64::from(i) / f64::from(LANDMARK_STEPS)).collect()
    }

    fn breaks(&self) -> Vec<f64> {
        (1..self.count).map(|i| i as f64 / self.count as f64).collect()
    }
}
