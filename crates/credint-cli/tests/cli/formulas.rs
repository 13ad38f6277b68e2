//! A regression's formula means what it does in R, or is refused.

use crate::{Folder, assert_near, assert_refused, each, fixture, json};

const ROWS: f64 = 24.0;

/// From R's `lm`: the number of coefficients, the residual sum of squares, and the fit at one point.
const FITS: [(&str, usize, f64, f64); 12] = [
    ("a:f", 4, 344.805763289393, 3.813532064235),
    ("a + a:f", 4, 344.805763289393, 3.813532064235),
    ("f + a:f", 6, 333.467385587, 3.113220670035),
    ("-b + a*f + b + -b", 6, 333.467385587, 3.113220670035),
    ("a*f", 6, 333.467385587, 3.113220670035),
    ("f + f:g", 6, 580.145075, 5.5425),
    ("(a + b)^2", 4, 174.688051039479, 4.798105408733),
    ("(a + b + f)^2", 10, 11.220857424837, 3.908540544586),
    ("a*b*g - a:b:g", 7, 146.029291748591, 5.485910262772),
    ("(a + b):f", 7, 97.018036974992, 5.986007807456),
    ("a:f:g", 7, 221.106371269576, 5.617132033249),
    ("b:(a > 2)", 3, 398.603300073631, 6.251120053464),
];

#[test]
fn products_and_crossings_fit_as_in_r() {
    let folder = Folder::new();
    let file = folder.file("factors.csv", fixture("factors.csv"));
    for (terms, coefficients, squares, fitted) in FITS {
        let is_used =
            |value: &&str| terms.contains(&value[..1]) && !terms.ends_with(&format!("-{}", &value[..1]));
        let point: Vec<&str> = ["a=1.5", "b=0.5", "f=q", "g=v"].into_iter().filter(is_used).collect();
        let answer = json(&format!("regress 'y ~ {terms}' --data {file} --predict '{}'", point.join(", ")));
        assert_eq!(each(&answer, "name")[coefficients..], ["sd", "prediction"], "{terms}");
        let likeliest_sd = (squares / (ROWS - coefficients as f64 + 1.0)).sqrt();
        assert_near(&answer["posteriors"][coefficients]["mode"], likeliest_sd, 1e-11);
        assert_near(&answer["posteriors"][coefficients + 1]["median"], fitted, 1e-11);
    }
}

#[test]
fn what_r_would_not_read_as_arithmetic_is_refused() {
    let folder = Folder::new();
    let file = folder.file("factors.csv", fixture("factors.csv"));
    for (terms, advice) in [
        ("a + a^2", "I(a^2)"),
        ("a/b", "I(a/b)"),
        (". - bb", "removes `bb`"),
        ("-1 + a", "always has an intercept"),
        ("b + a > 2", "I(a > 2)"),
        ("a + (1 | f)", "random effect"),
    ] {
        assert_refused(&format!("regress 'y ~ {terms}' --data {file}"), advice);
    }
}
