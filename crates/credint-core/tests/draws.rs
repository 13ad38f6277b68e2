//! Draws: diagnostics against R's posterior package, and regions against simulations with a known answer.
//!
//! `CREDINT_SWEEP=2000` repeats each simulation that many times.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use credint_core::draws::{Bound, Chains, Draws, HpdRule};
use credint_core::{Error, Mass, Normal, Region, Summary, Univariate};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

fn mass(value: f64) -> Mass {
    Mass::new(value).unwrap()
}

fn runs(usual: u64) -> u64 {
    std::env::var("CREDINT_SWEEP").map_or(usual, |count| count.parse().unwrap())
}

fn in_chains(values: &[f64], count: usize) -> Draws {
    Draws::new(values, Arc::new(Chains::new(vec![values.len() / count; count]).unwrap())).unwrap()
}

/// Standard normals with this correlation between neighbours.
fn normals(seed: u64, count: usize, correlation: f64) -> Vec<f64> {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut noise = || generator.sample::<f64, _>(rand_distr::StandardNormal);
    let (first, fresh) = (noise(), (1.0 - correlation * correlation).sqrt());
    std::iter::successors(Some(first), |x| Some(correlation * x + fresh * noise())).take(count).collect()
}

fn uniform(z: f64) -> f64 {
    Normal::new(0.0, 1.0).unwrap().cdf(z)
}

#[test]
fn diagnostics_equal_those_of_r_posterior() {
    // R-hat, bulk and tail ESS, and the MCSE of the mean, the median and the 2.5% quantile, from posterior 1.6.
    let references = [
        (0.6, [1.0060879594, 527.59339717, 1008.59752127, 0.017214933235, 0.019404801123, 0.012812958585]),
        (0.98, [1.1690663096, 20.04624195, 38.88023176, 1.078976127170, 0.274527617400, 0.025181755197]),
        (-0.5, [1.0001626609, 6406.16461609, 2066.63688399, 0.004655074408, 0.010891661274, 0.007695641039]),
    ];
    for (correlation, expected) in references {
        let step = |&(state, x): &(u64, f64)| {
            let state = state * 16807 % 2147483647;
            Some((state, correlation * x + state as f64 / 2147483647.0 - 0.5))
        };
        let values: Vec<f64> =
            std::iter::successors(Some((1, 0.0)), step).skip(1).take(4 * 501).map(|(_, x)| x.exp()).collect();
        let draws = in_chains(&values, 4);
        let (found, ends) =
            (draws.diagnostics(), draws.interval_errors(mass(0.95), &draws.hpd(mass(0.95)).unwrap()));
        let found = [
            found.rhat,
            found.ess_bulk,
            found.ess_tail,
            found.mcse_mean,
            found.mcse_median,
            ends.equal_tailed[0],
        ];
        for (found, expected) in found.into_iter().zip(expected) {
            assert!((found.unwrap() / expected - 1.0).abs() < 1e-8, "{found:?}, not {expected}");
        }
    }
}

/// The share of runs with one mode whose region at this mass is split, over many shapes and lengths of run.
fn false_splits(rule: HpdRule, mass: Mass) -> f64 {
    type Shape = (&'static str, fn(f64) -> f64);
    let shapes: [Shape; 8] = [
        ("normal", |z| z),
        ("lognormal", |z| (1.5 * z).exp()),
        ("Cauchy", |z| (PI * (uniform(z) - 0.5)).tan()),
        ("uniform", uniform),
        ("exponential", |z| -uniform(z).ln()),
        ("pole", |z| z * z),
        ("rounded", |z| (10.0 * z).round() / 10.0),
        ("counts", |z| (3.0 * z.exp()).floor()),
    ];
    let (mut splits, mut all) = (0, 0);
    for (name, shape) in shapes {
        for (count, correlation) in [(200, 0.0), (1000, 0.0), (4000, 0.0), (4000, 0.9), (4000, 0.99)] {
            let is_split = |&seed: &u64| {
                let values: Vec<f64> = normals(seed, count, correlation).into_iter().map(shape).collect();
                in_chains(&values, 4).with_rule(rule).hpd(mass).unwrap().pieces().len() > 1
            };
            let found = (all..all + runs(25)).filter(is_split).count() as u64;
            println!("{name}, {count} draws, correlation {correlation}: {found} of {}", runs(25));
            splits += found;
            all += runs(25);
        }
    }
    println!("{splits} false splits in {all} runs by {rule:?}");
    splits as f64 / all as f64
}

#[test]
fn one_mode_is_rarely_split() {
    assert!(false_splits(HpdRule::Auto, mass(0.95)) <= 0.002);
}

#[test]
fn asking_for_a_region_still_seldom_splits_one_mode() {
    assert!(false_splits(HpdRule::Region, mass(0.95)) <= 0.02);
}

/// Independent draws from equal parts of two unit normals, at zero and at `gap`.
fn twins(seed: u64, count: usize, gap: f64) -> Draws {
    let sides = normals(seed + (1 << 32), count, 0.0);
    let values: Vec<f64> = normals(seed, count, 0.0)
        .iter()
        .zip(sides)
        .map(|(z, side)| z + gap * f64::from(side > 0.0))
        .collect();
    in_chains(&values, 4)
}

/// The share of runs of twins whose 50% region has two pieces, as the true one does for any gap from 3.
fn true_splits(rule: HpdRule, count: usize, gap: f64) -> f64 {
    let is_split =
        |&seed: &u64| twins(seed, count, gap).with_rule(rule).hpd(mass(0.5)).unwrap().pieces().len() == 2;
    let share = (0..runs(50)).filter(is_split).count() as f64 / runs(50) as f64;
    println!("{rule:?} splits {share} of runs with {count} draws and a gap of {gap} sd");
    share
}

fn ends(region: &Region) -> Vec<f64> {
    region.pieces().iter().flat_map(|piece| [piece.interval.lower(), piece.interval.upper()]).collect()
}

#[test]
fn close_modes_are_split_given_enough_draws() {
    for (count, gap) in [(400, 5.5), (1000, 4.5), (4000, 3.5), (12_000, 3.0)] {
        assert!(true_splits(HpdRule::Auto, count, gap) >= 0.9);
    }
}

#[test]
fn asking_for_a_region_splits_on_weaker_evidence() {
    for (count, gap) in [(400, 3.5), (1000, 3.0)] {
        assert!(true_splits(HpdRule::Region, count, gap) >= true_splits(HpdRule::Auto, count, gap) + 0.2);
        assert_eq!(true_splits(HpdRule::Interval, count, gap), 0.0);
    }
}

#[test]
fn the_region_of_close_modes_is_near_the_true_one() {
    // The true ends, from SciPy's density on a fine grid. At 4 sd, the dip lies inside the 95% region.
    let cases: [(f64, f64, &[f64]); 5] = [
        (3.0, 0.5, &[-0.588, 0.728, 2.272, 3.588]),
        (4.0, 0.8, &[-1.249, 1.295, 2.705, 5.249]),
        (4.0, 0.95, &[-1.645, 5.645]),
        (5.0, 0.95, &[-1.933, 1.967, 3.033, 6.933]),
        (5.5, 0.95, &[-1.955, 1.962, 3.538, 7.455]),
    ];
    for (gap, held, expected) in cases {
        for rule in [HpdRule::Auto, HpdRule::Region] {
            let draws = twins(1, 40_000, gap).with_rule(rule);
            let region = draws.hpd(mass(held)).unwrap();
            let found = ends(&region);
            assert_eq!(found.len(), expected.len(), "{gap} sd, {rule:?}: {found:?}");
            assert!(
                found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.15),
                "{gap} sd, {rule:?}: {found:?}"
            );
            assert!((held..held + 1e-3).contains(&region.mass()), "{region:?}");
            assert_eq!(draws.modes().unwrap().all.len(), 2);
        }
    }
}

#[test]
fn a_new_rule_replaces_the_dips_that_the_old_one_found() {
    let pieces = |draws: &Draws| draws.hpd(mass(0.5)).unwrap().pieces().len();
    let is_borderline =
        |draws: &Draws| pieces(&draws.clone().with_rule(HpdRule::Region)) == 2 && pieces(draws) == 1;
    let draws = (0..50).map(|seed| twins(seed, 1000, 3.0)).find(is_borderline).unwrap();
    let split = draws.with_rule(HpdRule::Region);
    assert_eq!(pieces(&split), 2);
    assert_eq!(pieces(&split.with_rule(HpdRule::Auto)), 1);
}

#[test]
fn draws_come_from_plain_slices() {
    let values = normals(1, 400, 0.5);
    let chains = Draws::from_chains(&[&values[..200], &values[200..]]).unwrap();
    assert_eq!(chains.diagnostics(), in_chains(&values, 2).diagnostics());
    assert_eq!(Draws::from_chain(&values).unwrap().diagnostics(), in_chains(&values, 1).diagnostics());
    let independent = Draws::independent(&values).unwrap().diagnostics();
    assert_eq!((independent.rhat, independent.ess_bulk), (None, Some(400.0)));
    let uneven = Draws::from_chains(&[vec![1.0, 2.0], vec![6.0]]).unwrap();
    assert_eq!(uneven.mean(), Ok(Some(3.0)));
}

#[test]
fn slices_that_are_empty_or_not_finite_are_refused() {
    assert!(matches!(Draws::independent(&[]), Err(Error::Mismatch(_))));
    assert!(matches!(Draws::from_chains(&[vec![1.0], vec![]]), Err(Error::Mismatch(_))));
    assert!(matches!(Draws::from_chain(&[1.0, f64::INFINITY]), Err(Error::Parameter { .. })));
}

#[test]
fn draws_describe_themselves_without_their_values() {
    let values = normals(1, 4000, 0.0);
    let weighted = Chains::independent(4000).unwrap().with_ln_weights(&values).unwrap();
    let angles = Draws::of_angles(&values, Arc::new(weighted)).unwrap();
    assert_eq!(angles.to_string(), "4000 weighted independent draws of an angle");
    assert_eq!(in_chains(&values, 4).to_string(), "4000 draws in 4 chains");
    assert_eq!(in_chains(&[2.5], 1).to_string(), "1 draw in 1 chain");
    let debug = format!("{angles:?}");
    assert!(debug.starts_with("Draws { chains: [4000]") && debug.len() < 400, "{debug}");
}

#[cfg(feature = "serde")]
#[test]
fn results_come_back_from_json() {
    use credint_core::draws::{Diagnostics, IntervalErrors, Probability};

    let draws = twins(1, 1000, 8.0);
    let errors = draws.interval_errors(mass(0.9), &draws.hpd(mass(0.9)).unwrap());
    let bounded = Probability { value: 0.25, error: None, bound: Some(Bound::Upper) };
    assert_eq!(serde_json::to_string(&bounded).unwrap(), r#"{"value":0.25,"error":null,"bound":"upper"}"#);
    let results = (draws.diagnostics(), errors, bounded);
    let text = serde_json::to_string(&results).unwrap();
    assert_eq!(serde_json::from_str::<(Diagnostics, IntervalErrors, Probability)>(&text).unwrap(), results);
}

#[test]
fn separate_modes_are_split_and_the_region_holds_its_share() {
    for (seed, gap, minor_share, minor_sd) in
        [(1, 7.0, 0.5, 1.0), (2, 1000.0, 0.2, 1.0), (3, 6.0, 0.15, 0.01), (4, 50.0, 0.3, 5.0)]
    {
        let pairs = normals(seed, 4000, 0.0).into_iter().zip(normals(seed + 100, 4000, 0.0));
        let values: Vec<f64> =
            pairs.map(|(z, pick)| if uniform(pick) < minor_share { gap + minor_sd * z } else { z }).collect();
        let draws = in_chains(&values, 4);
        let region = draws.hpd(mass(0.95)).unwrap();
        let share = values.iter().filter(|&&x| region.contains(x)).count() as f64 / 4000.0;
        assert!(region.pieces().len() == 2 && region.contains(0.0) && region.contains(gap), "{region:?}");
        assert!((0.95..0.952).contains(&share) && (share - region.mass()).abs() < 1e-12, "{share}");
        assert!(!draws.chains_disagree_on(&region));
        assert_eq!(draws.with_rule(HpdRule::Interval).hpd(mass(0.95)).unwrap().pieces().len(), 1);
    }
}

#[test]
fn stuck_chains_are_told_from_modes() {
    let values: Vec<f64> = normals(1, 2000, 0.3)
        .iter()
        .enumerate()
        .map(|(i, z)| z + if i < 1000 { 0.0 } else { 12.0 })
        .collect();
    let draws = in_chains(&values, 4);
    assert!(draws.chains_disagree_on(&draws.hpd(mass(0.95)).unwrap()));
    assert!(draws.diagnostics().rhat.unwrap() > 1.5);
}

#[test]
fn the_error_of_the_hpd_ends_matches_their_spread() {
    for (count, correlation) in [(1000, 0.0), (4000, 0.0), (4000, 0.9), (4000, 0.97)] {
        for skew in [0.01, 0.4] {
            let (mut ends, mut errors, runs) = ([Vec::new(), Vec::new()], [0.0; 2], runs(100));
            for seed in 0..runs {
                let values: Vec<f64> =
                    normals(seed, count, correlation).iter().map(|z| (skew * z).exp()).collect();
                let draws = in_chains(&values, 4).with_rule(HpdRule::Interval);
                let region = draws.hpd(mass(0.95)).unwrap();
                for (side, end) in [region.span().lower(), region.span().upper()].into_iter().enumerate() {
                    ends[side].push(end);
                    errors[side] +=
                        draws.interval_errors(mass(0.95), &region).hpd[0][side].unwrap() / runs as f64;
                }
            }
            let ratios = [0, 1].map(|side| errors[side] / in_chains(&ends[side], 1).sd().unwrap().unwrap());
            println!("{count} draws, correlation {correlation}, skew {skew}: {ratios:.2?}");
            assert!(ratios.iter().all(|ratio| (1.0 / 1.5..1.5).contains(ratio)), "{ratios:?}");
        }
    }
}

#[test]
fn the_narrowest_window_reads_the_mass_as_a_decimal() {
    let values: Vec<f64> = (0..100).map(|i| f64::from(i * i)).collect();
    let region = in_chains(&values, 1).with_rule(HpdRule::Interval).hpd(mass(0.29)).unwrap();
    assert_eq!((region.span().lower(), region.span().upper()), (0.0, 29.0 * 29.0));
}

#[test]
fn weights_move_every_statistic() {
    // Weights of e^z turn a standard normal into one with mean 1.
    let values = normals(5, 200_000, 0.0);
    let chains = Chains::independent(values.len()).unwrap().with_ln_weights(&values).unwrap();
    assert!((chains.weights_ess().unwrap() / 2e5 - (-1f64).exp()).abs() < 0.02);
    let summary = Summary::of(&Draws::new(&values, Arc::new(chains)).unwrap(), &[mass(0.9)]).unwrap();
    let (equal_tailed, hpd) = (summary.intervals[0].equal_tailed, summary.intervals[0].hpd.span());
    let found = [
        summary.mean.unwrap(),
        summary.sd.unwrap(),
        summary.median,
        equal_tailed.lower(),
        hpd.upper(),
        summary.modes.highest.unwrap(),
    ];
    for (found, expected) in found.into_iter().zip([1.0, 1.0, 1.0, 1.0 - 1.645, 1.0 + 1.645, 1.0]) {
        assert!((found - expected).abs() < 0.1, "{found}, not {expected}");
    }
}

#[test]
fn an_interval_of_angles_wraps() {
    let values: Vec<f64> = normals(6, 4000, 0.0).iter().map(|z| (0.3 * z).rem_euclid(TAU) - PI).collect();
    let draws = Draws::of_angles(&values, Arc::new(Chains::independent(4000).unwrap())).unwrap();
    let region = draws.hpd(mass(0.95)).unwrap();
    assert!(region.pieces().len() == 2 && region.contains(3.1) && region.contains(-3.1));
    assert!(
        (region.width() - 2.0 * 1.96 * 0.3).abs() < 0.06 && (draws.sd().unwrap().unwrap() - 0.3).abs() < 0.02
    );
}

#[test]
fn constants_have_no_diagnostics_and_unmet_events_have_a_bound() {
    let constant = in_chains(&[2.5; 40], 2);
    assert_eq!(
        (constant.diagnostics().rhat, constant.sd().unwrap(), constant.hpd(mass(0.9)).unwrap().width()),
        (None, Some(0.0), 0.0)
    );
    let never = Chains::independent(1000).unwrap().probability(&[0.0; 1000], &normals(1, 1000, 0.0));
    assert!(never.bound == Some(Bound::Upper) && (never.value - 0.003).abs() < 1e-4);
    assert!(Draws::new(&[1.0, f64::NAN], Arc::new(Chains::independent(2).unwrap())).is_err());
}
