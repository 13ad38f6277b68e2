//! Longley's ill-conditioned regression, against the certified values of NIST's Statistical Reference Datasets (StRD).
//!
//! The figures are in the public domain. The table is that of R's `datasets::longley`, in NIST's units.

use credint_conjugate::credint_core::Result;
use credint_conjugate::regression::{Design, Lasso, LinearFit, Quantity};

const PREDICTORS: [&str; 6] = ["deflator", "gnp", "unemployed", "armed forces", "population", "year"];

/// Employment, and then the predictors.
const TABLE: [[f64; 7]; 16] = [
    [60323.0, 83.0, 234289.0, 2356.0, 1590.0, 107608.0, 1947.0],
    [61122.0, 88.5, 259426.0, 2325.0, 1456.0, 108632.0, 1948.0],
    [60171.0, 88.2, 258054.0, 3682.0, 1616.0, 109773.0, 1949.0],
    [61187.0, 89.5, 284599.0, 3351.0, 1650.0, 110929.0, 1950.0],
    [63221.0, 96.2, 328975.0, 2099.0, 3099.0, 112075.0, 1951.0],
    [63639.0, 98.1, 346999.0, 1932.0, 3594.0, 113270.0, 1952.0],
    [64989.0, 99.0, 365385.0, 1870.0, 3547.0, 115094.0, 1953.0],
    [63761.0, 100.0, 363112.0, 3578.0, 3350.0, 116219.0, 1954.0],
    [66019.0, 101.2, 397469.0, 2904.0, 3048.0, 117388.0, 1955.0],
    [67857.0, 104.6, 419180.0, 2822.0, 2857.0, 118734.0, 1956.0],
    [68169.0, 108.4, 442769.0, 2936.0, 2798.0, 120445.0, 1957.0],
    [66513.0, 110.8, 444546.0, 4681.0, 2637.0, 121950.0, 1958.0],
    [68655.0, 112.6, 482704.0, 3813.0, 2552.0, 123366.0, 1959.0],
    [69564.0, 114.2, 502601.0, 3931.0, 2514.0, 125368.0, 1960.0],
    [69331.0, 115.7, 518173.0, 4806.0, 2572.0, 127852.0, 1961.0],
    [70551.0, 116.9, 554894.0, 4007.0, 2827.0, 130081.0, 1962.0],
];

/// The estimate and the standard error of the intercept, and then of each slope.
const CERTIFIED: [(f64, f64); 7] = [
    (-3482258.63459582, 890420.383607373),
    (15.0618722713733, 84.9149257747669),
    (-0.035819179292591, 0.0334910077722432),
    (-2.02022980381683, 0.488399681651699),
    (-1.03322686717359, 0.214274163161675),
    (-0.0511041056535807, 0.22607320006937),
    (1829.15146461355, 455.478499142212),
];
const RESIDUAL_SD: f64 = 304.854073561965;
const FREEDOM: f64 = 9.0;

fn design() -> Result<Design> {
    let column = |j: usize| TABLE.iter().map(|row| row[j]).collect();
    Design::new(column(0), (1..).zip(PREDICTORS).map(|(j, name)| (name.into(), column(j))).collect())
}

fn coefficients() -> impl Iterator<Item = (Quantity, (f64, f64))> {
    [Quantity::Intercept].into_iter().chain((0..6).map(Quantity::Slope)).zip(CERTIFIED)
}

#[track_caller]
fn assert_certified(found: f64, certified: f64) {
    assert!((found / certified - 1.0).abs() < 1e-12, "{found}, not {certified}");
}

#[test]
fn a_flat_prior_gives_the_certified_estimates_and_errors() -> Result<()> {
    let fit = LinearFit::flat(&design()?, None)?;
    for (quantity, (estimate, error)) in coefficients() {
        let posterior = fit.marginal(&quantity)?;
        assert_certified(posterior.mean()?.unwrap(), estimate);
        // The posterior is a t whose scale is the standard error.
        assert_certified(posterior.sd()?.unwrap(), error * (FREEDOM / (FREEDOM - 2.0)).sqrt());
    }
    let sd_mode = fit.marginal(&Quantity::Sd)?.modes()?.highest.unwrap();
    assert_certified(sd_mode, RESIDUAL_SD * (FREEDOM / (FREEDOM + 1.0)).sqrt());
    Ok(())
}

#[test]
fn a_boundless_ridge_prior_gives_them_by_singular_values() -> Result<()> {
    let fit = LinearFit::ridge(&design()?, 1e30, Some(RESIDUAL_SD))?;
    for (quantity, (estimate, error)) in coefficients() {
        let posterior = fit.marginal(&quantity)?;
        assert_certified(posterior.mean()?.unwrap(), estimate);
        assert_certified(posterior.sd()?.unwrap(), error);
    }
    Ok(())
}

#[test]
fn the_lasso_takes_the_certified_residual_sd() -> Result<()> {
    assert_certified(Lasso::fit(&design()?, 1.0, None)?.mode(&Quantity::Sd)?, RESIDUAL_SD);
    Ok(())
}
