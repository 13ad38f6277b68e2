//! Comparisons from draws, against sums done on paper and closed forms.

use credint_decide::credint_core::draws::{Bound, Chains};
use credint_decide::credint_core::*;
use credint_decide::*;

/// The third draw is a tie of two at the top, and the fourth a tie of all three.
const COLUMNS: [&[f64]; 3] = [&[3.0, 0.0, 5.0, 1.0], &[1.0, 2.0, 5.0, 1.0], &[2.0, 4.0, 0.0, 1.0]];

#[track_caller]
fn assert_standings(arms: &[Arm], p_best: [f64; 3], expected_losses: [f64; 3]) {
    assert_eq!(arms.len(), 3);
    for (i, arm) in arms.iter().enumerate() {
        assert!((arm.p_best.value - p_best[i]).abs() < 1e-15, "arm {i}: {arm:?}");
        assert!((arm.expected_loss - expected_losses[i]).abs() < 1e-15, "arm {i}: {arm:?}");
    }
}

#[test]
fn ties_are_shared_under_either_goal() -> Result<()> {
    let chains = Chains::independent(4)?;
    let highest = compare_draws(&COLUMNS, &chains, Goal::Highest)?;
    assert_standings(&highest, [11.0 / 24.0, 5.0 / 24.0, 8.0 / 24.0], [1.0, 1.0, 1.5]);
    let lowest = compare_draws(&COLUMNS, &chains, Goal::Lowest)?;
    assert_standings(&lowest, [1.0 / 3.0; 3], [1.75, 1.75, 1.25]);
    Ok(())
}

#[test]
fn each_draw_counts_by_its_weight() -> Result<()> {
    let chains = Chains::independent(4)?.with_weights(vec![4.0, 2.0, 2.0, 0.0])?;
    let arms = compare_draws(&COLUMNS, &chains, Goal::Highest)?;
    assert_standings(&arms, [0.625, 0.125, 0.25], [1.0, 1.5, 1.75]);
    Ok(())
}

/// Evenly spaced quantiles, in an order that has no trend.
fn spread_over(distribution: &dyn Univariate, count: usize) -> Result<Vec<f64>> {
    const STRIDE: usize = 7919;
    (0..count).map(|i| distribution.quantile(((i * STRIDE % count) as f64 + 0.5) / count as f64)).collect()
}

#[test]
fn dependent_arms_are_compared_by_their_difference() -> Result<()> {
    const COUNT: usize = 10_000;
    // Both arms share a wide common part. Were they independent, each would win about half the time.
    let common: Vec<f64> = (0..COUNT).map(|i| 100.0 * (i as f64).sin()).collect();
    let gaps = spread_over(&Normal::new(1.0, 1.0)?, COUNT)?;
    let ahead: Vec<f64> = common.iter().zip(gaps).map(|(common, gap)| common + gap).collect();
    let arm = compare_draws(&[&common, &ahead], &Chains::independent(COUNT)?, Goal::Highest)?[1];
    // Φ(1) and φ(1) − Φ(−1).
    assert!((arm.p_best.value - 0.841_344_746).abs() < 1e-4);
    assert!((arm.expected_loss - 0.083_315_471).abs() < 1e-4);
    // The sds of a win and of a shortfall are 0.3654 and 0.2615.
    assert!((arm.p_best.error.unwrap() / 0.003_654 - 1.0).abs() < 0.01, "{arm:?}");
    assert!((arm.loss_error.unwrap() / 0.002_615 - 1.0).abs() < 0.01, "{arm:?}");
    Ok(())
}

#[test]
fn an_arm_that_never_wins_gets_the_rule_of_three() -> Result<()> {
    let low = spread_over(&Uniform::new(0.0, 1.0)?, 1000)?;
    let high = spread_over(&Uniform::new(2.0, 3.0)?, 1000)?;
    let arms = compare_draws(&[&low, &high], &Chains::independent(1000)?, Goal::Highest)?;
    assert_eq!(arms[0].p_best.bound, Some(Bound::Upper));
    assert_eq!(arms[1].p_best.bound, Some(Bound::Lower));
    assert!((arms[0].p_best.value - 0.003).abs() < 2e-5, "{:?}", arms[0]);
    assert!((arms[0].expected_loss - 2.0).abs() < 1e-12);
    assert_eq!(arms[1].expected_loss, 0.0);
    Ok(())
}

#[test]
fn columns_that_are_too_few_short_or_not_finite_are_refused() -> Result<()> {
    let chains = Chains::independent(2)?;
    let error = |columns: &[&[f64]]| compare_draws(columns, &chains, Goal::Highest).unwrap_err();
    assert!(matches!(error(&[&[1.0, 2.0]]), Error::Parameter { name: "the number of arms", .. }));
    assert!(matches!(error(&[&[1.0, 2.0], &[1.0]]), Error::Mismatch(_)));
    assert!(matches!(error(&[&[1.0, 2.0], &[1.0, f64::NAN]]), Error::Parameter { name: "every draw", .. }));
    Ok(())
}
