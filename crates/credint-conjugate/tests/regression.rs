//! Each prior's mode is the optimum that it is known for.

use credint_conjugate::credint_core::simulate::{Joint, Seed, sample};
use credint_conjugate::credint_core::{Normal, Univariate};
use credint_conjugate::regression::{Design, Lasso, LinearFit, Quantity};

/// Correlated predictors, of which only the first two matter.
struct Problem {
    columns: Vec<Vec<f64>>,
    response: Vec<f64>,
}

impl Problem {
    fn new(rows: usize, predictors: usize) -> Self {
        let noise = |stream: usize| {
            sample(&Normal::new(0.0, 1.0).unwrap(), rows, Seed(rows as u64).stream(stream)).unwrap()
        };
        let column = |j: usize| {
            noise(j + 2).iter().zip(noise(0)).map(|(own, shared)| 3.0 + own + 0.7 * shared).collect()
        };
        let columns: Vec<Vec<f64>> = (0..predictors).map(column).collect();
        let response = noise(1)
            .iter()
            .enumerate()
            .map(|(i, error)| 5.0 + 2.0 * columns[0][i] - columns[1][i] + error)
            .collect();
        Self { columns, response }
    }

    fn design(&self) -> Design {
        let named = self.columns.iter().enumerate().map(|(j, column)| (format!("x{j}"), column.clone()));
        Design::new(self.response.clone(), named.collect()).unwrap()
    }

    /// Each slope, and its predictor's product with the residuals, which must add up to zero.
    fn slopes_and_pulls(&self, mode: impl Fn(&Quantity) -> f64) -> Vec<(f64, f64)> {
        let slopes: Vec<f64> = (0..self.columns.len()).map(|j| mode(&Quantity::Slope(j))).collect();
        let fitted =
            |i: usize| self.columns.iter().zip(&slopes).map(|(column, slope)| slope * column[i]).sum::<f64>();
        let intercept = mode(&Quantity::Intercept);
        let residuals: Vec<f64> =
            self.response.iter().enumerate().map(|(i, y)| y - intercept - fitted(i)).collect();
        assert!(residuals.iter().sum::<f64>().abs() < 1e-9);
        slopes
            .iter()
            .zip(&self.columns)
            .map(|(&slope, column)| (slope, column.iter().zip(&residuals).map(|(x, r)| x * r).sum()))
            .collect()
    }
}

fn mode_of(fit: &LinearFit) -> impl Fn(&Quantity) -> f64 {
    |quantity| fit.marginal(quantity).unwrap().modes().unwrap().highest.unwrap()
}

#[test]
fn the_flat_mode_is_the_maximum_likelihood_estimate() {
    let problem = Problem::new(600, 5);
    let fit = LinearFit::flat(&problem.design(), None).unwrap();
    assert!(problem.slopes_and_pulls(mode_of(&fit)).iter().all(|(_, pull)| pull.abs() < 1e-8));
}

#[test]
fn the_ridge_mode_minimises_the_penalised_squares() {
    for problem in [Problem::new(40, 5), Problem::new(10, 25)] {
        let fit = LinearFit::ridge(&problem.design(), 0.5, Some(1.5)).unwrap();
        assert_eq!(fit.penalty().unwrap().0, 9.0);
        assert!(
            problem
                .slopes_and_pulls(mode_of(&fit))
                .iter()
                .all(|(slope, pull)| (pull - 9.0 * slope).abs() < 1e-9)
        );
    }
}

#[test]
fn the_lasso_mode_minimises_the_penalised_squares_with_exact_zeros() {
    for problem in [Problem::new(60, 8), Problem::new(12, 30)] {
        let (lasso, penalty) = (Lasso::fit(&problem.design(), 0.2, Some(1.0)).unwrap(), 5.0);
        let found = problem.slopes_and_pulls(|quantity| lasso.mode(quantity).unwrap());
        for &(slope, pull) in &found {
            assert!(if slope == 0.0 {
                pull.abs() <= penalty
            } else {
                (pull - f64::copysign(penalty, slope)).abs() < 1e-8
            });
        }
        assert!(found[0].0 > 0.0 && found.iter().any(|(slope, _)| *slope == 0.0));
    }
}

#[test]
fn a_wide_ridge_prior_integrates_to_the_flat_answer() {
    let design = Problem::new(15, 3).design();
    let (flat, ridge) =
        (LinearFit::flat(&design, None).unwrap(), LinearFit::ridge(&design, 1e7, None).unwrap());
    for quantity in
        [Quantity::Intercept, Quantity::Slope(1), Quantity::Sd, Quantity::Prediction(vec![1.0, 2.0, 3.0])]
    {
        let [a, b] = [&flat, &ridge].map(|fit| fit.marginal(&quantity).unwrap().quantile(0.025).unwrap());
        assert!((a - b).abs() < 1e-10, "{quantity:?}: {a} and {b}");
    }
}

#[test]
fn joint_draws_keep_the_correlation() {
    // With x far from zero, the line at the data's centre is far better known than either coefficient.
    let x: Vec<f64> = (0..20).map(|i| 100.0 + f64::from(i)).collect();
    let design = Design::new(x.iter().map(|x| x + (7.0 * x).sin()).collect(), vec![("x".into(), x)]).unwrap();
    let joint =
        LinearFit::flat(&design, Some(1.0)).unwrap().joint(vec![Quantity::Intercept, Quantity::Slope(0)]);
    let columns = joint.columns(&[0, 1], 20_000, Seed(1)).unwrap();
    let centre: Vec<f64> = columns[0].iter().zip(&columns[1]).map(|(a, b)| a + 109.5 * b).collect();
    let mean = centre.iter().sum::<f64>() / 2e4;
    assert!((centre.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / 2e4 - 1.0 / 20.0).abs() < 0.002);
}

#[test]
fn collinear_columns_are_refused_by_name() {
    let mut problem = Problem::new(20, 3);
    problem.columns[2] = problem.columns[0].iter().map(|x| 2.0 * x + 1.0).collect();
    let message = LinearFit::flat(&problem.design(), None).unwrap_err().to_string();
    assert!(message.starts_with("`x2` is collinear with `x0`,"), "{message}");
}
