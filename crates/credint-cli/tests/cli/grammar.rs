//! Distributions and expressions as users write them.

use crate::{assert_near, assert_refused, each, json};

#[test]
fn what_is_printed_reads_back() {
    let written = [
        "N(10, var=2^2)",
        "lognormal(0.1, 1/3)",
        "student_t(3)",
        "Beta(b=5, a=9)",
        "betaprime(3, 4)",
        "uniform(-1, pi)",
        "laplace(0, 1e-9)",
        "gamma(2, scale=3)",
        "invgamma(3, scale=2)",
        "sqrtinvgamma(3, scale=2)",
        "exponential(rate=3)",
        "pareto(2.5, scale=1e20)",
        "binomial(10, 0.3)",
        "poisson(1e9)",
        "betabinomial(10, 2, 3)",
        "negbinomial(2.5, 0.3)",
        "cauchy(1, 2)",
        "weibull(2, scale=3)",
        "gumbel(0, 1)",
        "triangular(0, 1, 3)",
        "0.25*beta(2, 8) + 0.75*(0.5*beta(9, 5) + 0.5*uniform(0, 2))",
        "truncate(normal(0, 1), 40, inf)",
        "density(x^2*exp(-x), 0, inf)",
        "transform(beta(9, 5), logit(x))",
    ];
    for text in written {
        let first = json(&format!("summary '{text}'"));
        assert_eq!(json(&format!("summary '{}'", each(&first, "distribution")[0])), first, "{text}");
    }
}

#[test]
fn precedence_is_that_of_school() {
    for (text, value) in [
        ("-2^2", -4.0),
        ("2^3^2", 512.0),
        ("2^-1", 0.5),
        ("1-2-3", -4.0),
        ("12/2/3", 2.0),
        ("max(1, 2, 3)*log10(100)", 6.0),
    ] {
        assert_near(&json(&format!("summary 'normal({text}, 1)'"))["posteriors"][0]["mean"], value, 1e-15);
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_refused(&format!("summary 'normal({}1{}, 1)'", "(".repeat(5000), ")".repeat(5000)), "limit of 64");
    assert_refused(&format!("summary 'normal({}1, 1)'", "1+".repeat(20_000)), "limit of 3000");
    assert_refused(&format!("summary '{}'", vec!["0.001*normal(0, 1)"; 1001].join("+")), "limit of 1000");
    assert_refused("summary 'normal(0, 1)' --simulate 1e9", "limit of 10000000");
    let doubling: String = (1..40).map(|i| format!(" --derive 'a{i} = a{0} + a{0}'", i - 1)).collect();
    assert_refused(&format!("summary a0='normal(0, 1)'{doubling}"), "limit of 6000");
}
