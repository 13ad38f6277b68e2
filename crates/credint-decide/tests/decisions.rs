//! Every closed form against the general search, and comparisons against exact sums.

use credint_decide::credint_core::*;
use credint_decide::*;

/// A loss without its closed forms.
struct Searched<'a>(&'a dyn Loss);

impl Loss for Searched<'_> {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        self.0.loss(estimate, truth)
    }

    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        posterior
            .expect(&|truth| self.loss(estimate, truth.get()), &[estimate - 0.1, estimate, estimate + 0.1])
    }
}

#[test]
fn each_closed_form_is_the_least_expected_loss() -> Result<()> {
    let posteriors: [&dyn Univariate; 6] = [
        &Beta::new(9.0, 5.0)?,
        &Beta::new(0.5, 20.5)?,
        &Gamma::new(3.0, 4.0)?,
        &Normal::new(-2.0, 0.7)?,
        &Mixture::new([(0.55, Normal::new(0.0, 1.0)?), (0.45, Normal::new(5.0, 0.2)?)])?,
        &NegativeBinomial::new(7.5, 0.7)?,
    ];
    let losses: [&dyn Loss; 6] = [
        &Linear::ABSOLUTE,
        &Linear::new(19.0, 1.0)?,
        &Quadratic::new(1.0, 4.0)?,
        &Linex::new(2.0)?,
        &Huber::new(0.1)?,
        &ZeroOne::within(0.1)?,
    ];
    for (i, posterior) in posteriors.into_iter().enumerate() {
        for (j, loss) in losses.into_iter().enumerate() {
            let (best, searched) = (loss.estimate(posterior)?, Searched(loss).estimate(posterior)?);
            let is_same = (best.estimate - searched.estimate).abs() < 1e-6
                && (best.expected_loss / searched.expected_loss - 1.0).abs() < 1e-9;
            assert!(is_same, "posterior {i}, loss {j}: {best:?} and {searched:?}");
        }
    }
    Ok(())
}

#[test]
fn a_search_finds_the_global_minimum_among_several_modes() -> Result<()> {
    let posterior = Mixture::new([(0.7, Normal::new(0.0, 3.0)?), (0.3, Normal::new(40.0, 0.01)?)])?;
    let bounded = Custom(|estimate: Jet, x: Jet| 1.0 - (-(estimate - x).pow(2.0)).exp());
    assert!((bounded.estimate(&posterior)?.estimate - 40.0).abs() < 1e-6);
    Ok(())
}

#[test]
fn an_unbounded_expected_loss_has_no_optimum() -> Result<()> {
    let ever_higher = Custom(|estimate: Jet, x: Jet| x - estimate);
    for error in [
        Squared.estimate(&StudentT::new(2.0, 0.0, 1.0)?).unwrap_err(),
        Linear::ABSOLUTE.estimate(&StudentT::new(1.0, 0.0, 1.0)?).unwrap_err(),
        Linex::new(-1.0)?.estimate(&LogNormal::new(0.0, 0.1)?).unwrap_err(),
        ever_higher.estimate(&Normal::new(0.0, 1.0)?).unwrap_err(),
    ] {
        assert!(matches!(error, Error::NoOptimum(_)), "{error:?}");
    }
    Ok(())
}

#[test]
fn two_normals_compare_in_closed_form_however_far_apart() -> Result<()> {
    for gap in [0.0, 5.0, 35.0] {
        let arms = compare(&[&Normal::new(0.0, 3.0)?, &Normal::new(gap, 4.0)?], Goal::Highest)?;
        let difference = Normal::new(gap, 5.0)?;
        let shortfall = 25.0 * difference.ln_density(0.0).exp() - gap * difference.cdf(0.0);
        assert!((arms[0].p_best.value / difference.cdf(0.0) - 1.0).abs() < 1e-11);
        assert!((arms[1].expected_loss / shortfall - 1.0).abs() < 1e-10);
        assert!((arms[0].expected_loss - arms[1].expected_loss - gap).abs() < 1e-11);
    }
    Ok(())
}

#[test]
fn the_lowest_of_many_exponentials_goes_by_rate() -> Result<()> {
    let arms: Vec<Exponential> =
        (1..=20).map(|rate| Exponential::new(f64::from(rate))).collect::<Result<_>>()?;
    let standings =
        compare(&arms.iter().map(|arm| arm as &dyn Univariate).collect::<Vec<_>>(), Goal::Lowest)?;
    for (arm, rate) in standings.iter().zip((1..).map(f64::from)) {
        assert!(
            (arm.p_best.value - rate / 210.0).abs() < 1e-13
                && (arm.expected_loss - (1.0 / rate - 1.0 / 210.0)).abs() < 1e-12
        );
    }
    Ok(())
}

#[test]
fn ties_between_counts_are_shared() -> Result<()> {
    let arms = compare(&[&Binomial::new(1.0, 0.5)?, &Binomial::new(1.0, 0.2)?], Goal::Highest)?;
    assert!(
        (arms[0].p_best.value - (0.4 + 0.5 / 2.0)).abs() < 1e-15
            && (arms[0].expected_loss - 0.1).abs() < 1e-15
    );
    Ok(())
}

#[test]
fn a_rope_in_the_gap_of_a_region_is_outside_it() -> Result<()> {
    let posterior = Mixture::new([(0.5, Normal::new(-5.0, 1.0)?), (0.5, Normal::new(5.0, 1.0)?)])?;
    let hpd = posterior.hpd(Mass::new(0.95)?)?;
    let verdict = |half: f64| Ok::<_, Error>(rope(&posterior, &hpd, Interval::new(-half, half)?)?.verdict);
    assert_eq!(
        [verdict(1.0)?, verdict(5.0)?, verdict(8.0)?],
        [Verdict::Outside, Verdict::Undecided, Verdict::Inside]
    );
    Ok(())
}
