//! The tuned path agrees with thresholding and with inverting the cdf, across the edges of its range.
//!
//! A path that always declined would agree too. So the unit tests of `pearson` and of `hpd::outward` require each to
//! answer ordinary inputs.

use credint_core::*;

use crate::random::Random;

/// A distribution without its own quantiles and regions.
struct Generic<'a>(&'a dyn Univariate);

impl Univariate for Generic<'_> {
    fn support(&self) -> Support {
        self.0.support()
    }

    fn ln_density(&self, x: f64) -> f64 {
        self.0.ln_density(x)
    }

    fn cdf(&self, x: f64) -> f64 {
        self.0.cdf(x)
    }

    fn tangent(&self, x: Position) -> Tangent {
        self.0.tangent(x)
    }

    fn tails(&self, x: Position) -> Tails {
        self.0.tails(x)
    }

    fn landmarks(&self) -> Vec<f64> {
        self.0.landmarks()
    }
}

fn ends(intervals: &Intervals) -> Vec<f64> {
    let pieces = intervals.hpd.pieces().iter().map(|piece| piece.interval).chain([intervals.equal_tailed]);
    pieces.flat_map(|piece| [piece.lower(), piece.upper()]).chain([intervals.median]).collect()
}

#[test]
fn the_tuned_path_agrees_with_the_generic_one() {
    let mut worst_error = 0.0;
    let mut worst_case = String::new();
    for seed in 0..crate::sweep().unwrap_or(6000) as u64 {
        let mut random = Random::new(seed, false);
        // The small-shape solver covers 0.2 to 24 and the series starts at 9; both decline extreme masses.
        let (a, b) = (random.decades(-0.9, 1.8), random.decades(-0.9, 7.0));
        let (a, b) = [(a, b), (b, a), (b, b + a)][random.below(3)];
        let mass = Mass::new([1.0 - random.decades(-6.0, -0.5), random.decades(-2.0, -0.1)][random.below(2)])
            .unwrap();
        let family: Box<dyn Univariate> = match random.below(8) {
            0 => Box::new(Gamma::new(a, b).unwrap()),
            1 => Box::new(InverseGamma::new(a, b).unwrap()),
            2 => Box::new(RootInverseGamma::new(InverseGamma::new(a, b).unwrap())),
            3 => Box::new(BetaPrime::new(a, b).unwrap()),
            4 => Box::new(StudentT::new(a, 1.0, b).unwrap()),
            _ => Box::new(Beta::new(a, b).unwrap()),
        };
        let generic = Generic(&family).intervals(mass).unwrap();
        let together = family.intervals(mass).unwrap();
        let (equal_tailed, hpd) = (family.equal_tailed(mass).unwrap(), family.hpd(mass).unwrap());
        let apart = Intervals { mass, median: family.quantile(0.5).unwrap(), equal_tailed, hpd };
        for tuned in [together, apart] {
            assert_eq!(tuned.hpd.pieces().len(), generic.hpd.pieces().len());
            for (x, expected) in ends(&tuned).into_iter().zip(ends(&generic)) {
                let error = ((x - expected).abs() - 8.0 * f64::EPSILON * expected.abs())
                    / generic.equal_tailed.width();
                if error > worst_error || error.is_nan() {
                    worst_error = error;
                    worst_case =
                        format!("{:?} at mass {}: {x}, not {expected}", family.formula(), mass.get());
                }
            }
        }
    }
    println!("the largest difference is {worst_error:e}, for {worst_case}");
    assert!(worst_error < 1e-11, "{worst_error:e} for {worst_case}");
}

#[test]
fn walking_outward_agrees_with_the_generic_solver_on_counts() {
    for seed in 0..crate::sweep().map_or(1000, |all| all / 20) as u64 {
        let mut random = Random::new(seed, false);
        let (name, count) = random.count();
        let mass = random.mass();
        let count = count.unwrap();
        let (fast, generic) = (count.intervals(mass).unwrap(), Generic(&count).intervals(mass).unwrap());
        assert_eq!(ends(&fast), ends(&generic), "{name} at {mass:?}");
        assert!((fast.hpd.mass() - generic.hpd.mass()).abs() < 1e-12, "{name} at {mass:?}");
        assert_eq!(count.modes().unwrap().highest, Generic(&count).modes().unwrap().highest, "{name}");
    }
}
