//! Distributions as text that reads back.

use credint_core::{Brief, Formula};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// The shortest digits that give the same doubles.
    Full,
    /// Six digits, or more where a parameter is short anyway or the distribution is narrow.
    Readable,
}

pub fn formula_text(formula: &Formula, precision: Precision) -> String {
    let mut text = String::with_capacity(48);
    write(formula, precision, &mut text);
    text
}

fn write(formula: &Formula, precision: Precision, text: &mut String) {
    match formula {
        Formula::Text(own) => text.push_str(own),
        Formula::Family(name, parameters) => {
            let narrowness = match (*name, &parameters[..]) {
                ("normal" | "laplace" | "gumbel" | "t", &[.., location, scale]) => location.abs() / scale,
                ("uniform" | "triangular", &[lower, .., upper]) => lower.abs() / (upper - lower),
                ("lognormal", &[mu, sigma]) => mu.abs() / sigma,
                _ => parameters[0].sqrt(),
            };
            let digits = if precision == Precision::Full {
                0
            } else {
                (4.0 + narrowness.log10().ceil()).clamp(6.0, 17.0) as usize
            };
            text.push_str(name);
            for (i, &value) in parameters.iter().enumerate() {
                text.push_str(if i == 0 { "(" } else { ", " });
                text.push_str(match (*name, i) {
                    ("gamma", 1) | ("exponential", 0) => "rate=",
                    ("invgamma" | "sqrtinvgamma" | "pareto" | "weibull", 1) | ("betaprime", 2) => "scale=",
                    _ => "",
                });
                // A probability near 1 is known by its distance from 1.
                let extra = if name.ends_with("binomial") && value < 1.0 {
                    -(1.0 - value).log10() as usize
                } else {
                    0
                };
                number(value, precision, (digits + extra).min(17), text);
            }
            text.push(')');
        }
        Formula::Mixture(parts) => {
            for (i, (weight, part)) in parts.iter().enumerate() {
                let is_nested = matches!(part, Formula::Mixture(_));
                text.push_str(if i == 0 { "" } else { " + " });
                number(*weight, precision, 6, text);
                text.push_str(if is_nested { "*(" } else { "*" });
                write(part, precision, text);
                text.push_str(if is_nested { ")" } else { "" });
            }
        }
        Formula::Truncated(base, lower, upper) => {
            text.push_str("truncate(");
            write(base, precision, text);
            for bound in [lower, upper] {
                text.push_str(", ");
                number(*bound, Precision::Full, 0, text);
            }
            text.push(')');
        }
    }
}

fn number(value: f64, precision: Precision, digits: usize, text: &mut String) {
    let mut buffer = zmij::Buffer::new();
    let full = buffer.format(value + 0.0);
    let full = full.strip_suffix(".0").unwrap_or(full);
    if precision == Precision::Full || full.len() <= 12 || value.fract() == 0.0 && value.abs() < 1e16 {
        text.extend(full.split('+'));
    } else {
        text.push_str(&format!("{:.digits$}", Brief(value)));
    }
}
