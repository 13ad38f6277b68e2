//! Draws that are no plain chain: how they are recognised, and their errors against their real spread.
//!
//! `CREDINT_SWEEP=1000` repeats each simulation that many times.

use std::sync::Arc;

use credint_core::draws::{Chains, Draws, order};
use credint_core::{Grid, Mass, Summary, Univariate};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

struct Source(Xoshiro256PlusPlus);

fn sources(usual: u64) -> impl Iterator<Item = Source> {
    let runs = std::env::var("CREDINT_SWEEP").map_or(usual, |count| count.parse().unwrap());
    (0..runs).map(|seed| Source(Xoshiro256PlusPlus::seed_from_u64(seed)))
}

impl Source {
    fn normal(&mut self) -> f64 {
        self.0.sample(rand_distr::StandardNormal)
    }

    /// Standard normals from `walkers` chains that take turns. Each moves with the chance `accepts`.
    fn ensemble(&mut self, walkers: usize, rows: usize, correlation: f64, accepts: f64) -> Vec<f64> {
        let mut states: Vec<f64> = (0..walkers).map(|_| self.normal()).collect();
        let step = |row: usize| {
            let state = &mut states[row % walkers];
            if self.0.random_bool(accepts) {
                *state = correlation * *state + (1.0 - correlation * correlation).sqrt() * self.normal();
            }
            *state
        };
        (0..rows).map(step).collect()
    }

    fn chain(&mut self, rows: usize, correlation: f64) -> Vec<f64> {
        self.ensemble(1, rows, correlation, 1.0)
    }

    /// Of a thousand standard normals, where some are picked far more often than others.
    fn resampled(&mut self, rows: usize) -> Vec<f64> {
        let pool = self.chain(1000, 0.0);
        (0..rows).map(|_| pool[(1000.0 * self.0.random::<f64>().powf(1.5)) as usize]).collect()
    }

    /// Points of a standard normal from the outside in, and the logs of their weights.
    fn nested(&mut self) -> (Vec<f64>, Vec<f64>) {
        const LIVE: f64 = 400.0;
        let mut ln_radius = 8f64.ln();
        let point = |_| {
            ln_radius += self.0.random::<f64>().ln() / LIVE;
            let x = ln_radius.exp() * if self.0.random_bool(0.5) { 1.0 } else { -1.0 };
            (x, ln_radius - x * x / 2.0)
        };
        (0..4000).map(point).unzip()
    }

    fn draws(&mut self, kind: &str) -> Draws {
        let (values, chains) = match kind {
            "independent" => (self.chain(4000, 0.0), Chains::independent(4000)),
            "sticky" => (self.chain(4000, 0.9), Chains::new(vec![1000; 4])),
            "lognormal" => {
                (self.chain(4000, 0.0).iter().map(|z| (2.0 * z).exp()).collect(), Chains::independent(4000))
            }
            "resampled" => {
                let values = self.resampled(4000);
                let chains = Chains::resampled(order::repeats(&[&values]).unwrap());
                (values, chains)
            }
            "nested" => {
                let (values, ln_weights) = self.nested();
                (values, Chains::independent(4000).unwrap().with_ln_weights(&ln_weights))
            }
            _ => {
                let values = self.chain(8000, 0.8);
                let ln_weights: Vec<f64> = values.iter().map(|z| 0.6 * z).collect();
                (values, Chains::new(vec![8000]).unwrap().with_ln_weights(&ln_weights))
            }
        };
        Draws::new(&values, Arc::new(chains.unwrap())).unwrap()
    }
}

/// The mean, the median, the mode and the upper ends of both intervals, each with its stated error.
fn estimates(draws: &Draws) -> [(f64, Option<f64>); 5] {
    let summary = Summary::of(draws, &[Mass::P95]).unwrap();
    let intervals = &summary.intervals[0];
    let errors = draws.interval_errors(Mass::P95, &intervals.hpd);
    [
        (summary.mean.unwrap(), draws.diagnostics().mcse_mean),
        (summary.median, draws.diagnostics().mcse_median),
        (summary.modes.highest.unwrap(), draws.mode_error()),
        (intervals.equal_tailed.upper(), errors.equal_tailed[1]),
        (intervals.hpd.span().upper(), errors.hpd[errors.hpd.len() - 1][1]),
    ]
}

#[test]
fn every_stated_error_matches_the_real_spread_and_one_mode_stays_whole() {
    let mut all_ratios = Vec::new();
    for kind in ["independent", "sticky", "lognormal", "resampled", "nested", "reweighted"] {
        let runs: Vec<Draws> = sources(100).map(|mut source| source.draws(kind)).collect();
        let all: Vec<_> = runs.iter().map(estimates).collect();
        let ratios: [f64; 5] = std::array::from_fn(|i| {
            let values: Vec<f64> = all.iter().map(|run| run[i].0).collect();
            let errors: Vec<f64> = all.iter().filter_map(|run| run[i].1).collect();
            assert!(errors.len() * 100 >= 99 * runs.len(), "{kind}: {} errors", errors.len());
            let mean = |values: &[f64]| Draws::independent(values).unwrap().mean().unwrap().unwrap();
            mean(&errors) / Draws::independent(&values).unwrap().sd().unwrap().unwrap()
        });
        let splits = runs.iter().filter(|draws| draws.modes().unwrap().all.len() > 1).count();
        println!("{kind}: {ratios:.2?}, {splits} splits");
        assert!(splits <= runs.len() / 500, "{kind}: {splits} splits");
        all_ratios.extend(ratios);
    }
    assert!(all_ratios.iter().all(|ratio| (1.0 / 1.5..1.5).contains(ratio)), "{all_ratios:.2?}");
}

#[test]
fn the_errors_of_an_expected_loss_and_a_probability_match_their_spread() {
    let chains = Arc::new(Chains::new(vec![1000; 4]).unwrap());
    let averages = |mut source: Source| {
        let values = source.chain(4000, 0.9);
        let best = Draws::new(&values, Arc::clone(&chains)).unwrap().quantile(0.5).unwrap();
        let terms: [&dyn Fn(&f64) -> f64; 2] = [&|x| (x - best).abs(), &|&x| f64::from(x > 1.0)];
        terms.map(|term| chains.average(&Vec::from_iter(values.iter().map(term))))
    };
    let runs: Vec<_> = sources(100).map(averages).collect();
    for (i, name) in ["absolute loss", "probability"].into_iter().enumerate() {
        let values: Vec<f64> = runs.iter().map(|run| run[i].0).collect();
        let stated = runs.iter().map(|run| run[i].1.unwrap()).sum::<f64>() / runs.len() as f64;
        let ratio = stated / Draws::independent(&values).unwrap().sd().unwrap().unwrap();
        println!("{name}: {ratio:.2}");
        assert!((0.8..1.25).contains(&ratio), "{name}: {ratio}");
    }
}

#[test]
fn walkers_are_counted() {
    for mut source in sources(20) {
        for (walkers, steps, accepts) in [(3, 400, 0.5), (8, 50, 0.3), (32, 60, 0.4), (250, 50, 0.3)] {
            let rows = source.ensemble(walkers, walkers * steps + 5, 0.7, accepts);
            assert_eq!(order::repeats(&[&rows]).and_then(|copies| order::period(&copies)), Some(walkers));
            // A thinned ensemble has no repeats.
            assert_eq!(
                order::walkers(&[&source.ensemble(walkers, 3000.max(walkers * steps), 0.7, 1.0)]),
                Some(walkers)
            );
        }
    }
}

#[test]
fn a_plain_chain_is_taken_for_nothing_else() {
    for mut source in sources(20) {
        for (correlation, accepts) in [(0.0, 1.0), (0.99, 1.0), (-0.9, 1.0), (0.3, 0.05)] {
            let chain = source.ensemble(1, 4000, correlation, accepts);
            let roundings: [fn(f64) -> f64; 6] = [
                |x| x,
                |x| (x * 100.0).round() / 100.0,
                |x| (x * 1e3).round() / 1e3,
                |x| format!("{x:.2e}").parse().unwrap(),
                |x| (20.0 * x + 200.0).round().ln(),
                |x| x.max(0.0),
            ];
            for (case, rounded) in roundings.into_iter().enumerate() {
                let values: Vec<f64> = chain.iter().copied().map(rounded).collect();
                let is_resampled =
                    order::repeats(&[&values]).is_some_and(|first| order::are_scattered(&first));
                assert!(
                    !is_resampled && order::walkers(&[&values]).is_none(),
                    "{correlation} {accepts} {case}"
                );
            }
        }
        let (values, ln_weights) = source.nested();
        assert!(order::rises_and_falls(&ln_weights) && order::are_fresh(&[&values]));
        let (state, other) = (source.chain(4000, 0.9999), source.chain(4000, 0.9));
        assert!(!order::are_fresh(&[&state, &other]) && !order::rises_and_falls(&other));
    }
}

#[test]
fn a_mode_beside_the_edge_is_not_the_smallest_draw() {
    for mut source in sources(20) {
        // The true mode is exp(−4), which is 0.018.
        let mode = source.draws("lognormal").modes().unwrap().highest.unwrap();
        assert!((0.004..0.1).contains(&mode), "{mode}");
    }
}

#[test]
fn a_few_infinite_draws_leave_the_ranks() {
    let mut values: Vec<f64> = (0..101).map(|i| f64::from(i * 37 % 101)).collect();
    values.iter_mut().filter(|value| **value > 98.0).for_each(|value| *value = f64::INFINITY);
    let allowing =
        |values: &[f64]| Draws::allowing_infinite(values, Arc::new(Chains::independent(101).unwrap()));
    let draws = allowing(&values).unwrap();
    assert_eq!([0.5, 0.95, 0.985].map(|p| draws.quantile(p).unwrap()), [50.0, 95.0, f64::INFINITY]);
    assert_eq!((draws.mean().unwrap(), draws.sd().unwrap()), (Some(f64::INFINITY), None));
    assert_eq!(
        [Mass::P95, Mass::new(0.995).unwrap()].map(|mass| draws.hpd(mass).unwrap().span().upper()),
        [95.0, f64::INFINITY]
    );
    let whole = Mass::new(0.995).unwrap();
    let errors = draws.interval_errors(whole, &draws.hpd(whole).unwrap());
    assert!(errors.hpd[0][1].is_none() && errors.equal_tailed[1].is_none());
    assert_eq!(draws.sf(1e300), 2.0 / 101.0);
    values[..20].fill(f64::NEG_INFINITY);
    assert!(allowing(&values).is_err());
}

fn grid(points: impl Iterator<Item = f64>, height: impl Fn(f64) -> f64) -> Grid {
    let points: Vec<f64> = points.collect();
    Grid::new(&points, &Vec::from_iter(points.iter().map(|&x| height(x).ln()))).unwrap()
}

fn hpd_ends(grid: &Grid, mass: f64) -> Vec<f64> {
    let region = grid.hpd(Mass::new(mass).unwrap()).unwrap();
    region.pieces().iter().flat_map(|piece| [piece.interval.lower(), piece.interval.upper()]).collect()
}

#[test]
fn a_grid_has_the_region_of_its_density() {
    let even = |step: f64, count: u32| (0..=count).map(move |i| step * f64::from(i));
    let bell = |z: f64| (-z * z / 2.0).exp();
    let cases: [(Grid, f64, &[f64], f64); 7] = [
        // A normal that is five times narrower than the steps, and one on a million points.
        (grid(even(0.5, 20), |x| bell((x - 5.15) / 0.1)), 0.95, &[4.954_004, 5.345_996], 1e-6),
        (grid(even(2e-5, 1_000_000), |x| bell(x - 10.0)), 0.95, &[8.040_036, 11.959_964], 1e-6),
        // Gamma(4), on a logarithmic grid that runs downwards.
        (
            grid(even(0.05, 170).map(|t| 40.0 * (-t).exp()), |x| x.powi(3) * (-x).exp()),
            0.95,
            &[0.712_501, 7.948_296],
            1e-4,
        ),
        (
            grid(even(0.5, 60), |x| bell(x - 7.0) + bell(x - 23.0)),
            0.95,
            &[5.040_036, 8.959_964, 21.040_036, 24.959_964],
            1e-6,
        ),
        (grid(even(0.25, 160), |x| (-x).exp()), 0.95, &[0.0, 2.995_732], 1e-6),
        // A triangle from 1 to 3 among zeros leaves out (1 − h)² beyond a half-width h.
        (grid(even(0.02, 200), |x| (1.0 - (x - 2.0).abs()).max(0.0)), 0.75, &[1.5, 2.5], 1e-4),
        // Two boxes, with nothing between them.
        (
            grid(even(0.01, 500), |x| f64::from((x - 1.0).abs() < 0.505 || (x - 4.0).abs() < 0.505)),
            0.995,
            &[0.5, 1.5, 3.5, 4.5],
            1e-2,
        ),
    ];
    for (grid, mass, ends, within) in cases {
        let found = hpd_ends(&grid, mass);
        assert!(
            found.len() == ends.len() && found.iter().zip(ends).all(|(a, b)| (a - b).abs() < within),
            "{found:?}"
        );
    }
    assert!(Grid::new(&[0.0, 1.0, 1.0], &[0.0; 3]).is_err());
}
