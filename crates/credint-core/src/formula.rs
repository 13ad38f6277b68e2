//! How a distribution is written down.

use std::fmt::{self, Display, Formatter};

use smallvec::SmallVec;

use crate::Brief;

/// A rounded parameter has at least this many digits.
const LEAST_DIGITS: usize = 6;
/// So many digits tell any two doubles apart.
pub(crate) const ALL_DIGITS: usize = 17;
/// Rounding moves a distribution by no more than this many powers of ten below its width.
const DIGITS_OF_THE_WIDTH: f64 = 4.0;
/// A number that is written in no more characters than this is never rounded.
const SHORT: usize = 12;
/// Nor is a whole number below this, which is written without an exponent.
const LARGEST_WHOLE: f64 = 1e16;

/// A distribution's description.
///
/// It prints as text that `credint` reads back to the same doubles. With `{:#}` the parameters are rounded, to six
/// digits or as many more as a narrow distribution needs.
///
/// ```
/// # use credint_core::{Formula, Gamma, Univariate};
/// let formula = Gamma::new(2.0, 1.0 / 3.0)?.formula().unwrap();
/// assert_eq!(format!("{formula:#}"), "gamma(2, rate=0.333333)");
/// assert!(matches!(formula, Formula::Family(Gamma::SIGNATURE, _)));
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub enum Formula {
    /// A family, and its parameters in the order of its constructor.
    Family(&'static Signature, Parameters),
    /// Weighted components.
    Mixture(Vec<(f64, Formula)>),
    /// A distribution kept between two bounds.
    Truncated(Box<Formula>, f64, f64),
    /// The caller's own words for a density or a transform.
    Text(String),
}

/// A family's parameters, which read as a slice.
#[derive(Debug, Clone, PartialEq)]
pub struct Parameters(SmallVec<f64, 3>);

impl std::ops::Deref for Parameters {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.0
    }
}

/// Tells one family from the others, and says how it is written. Each has its own, such as
/// [`Beta::SIGNATURE`](crate::Beta::SIGNATURE).
#[derive(Debug, PartialEq, Eq)]
pub struct Signature {
    name: &'static str,
    form: Form,
    labels: &'static [&'static str],
}

/// Which of a family's parameters say how narrow it is, and so how many digits they all need.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// The first is a shape.
    Shape,
    /// The first is a number of trials, and a probability may follow.
    Count,
    /// The last two are a location and a scale.
    LocationScale,
    /// The first and the last are bounds.
    Bounds,
}

impl Signature {
    pub(crate) const fn new(name: &'static str, form: Form) -> Self {
        Self { name, form, labels: &[] }
    }

    /// Names the parameters that could be misread by their place alone. An empty label leaves one unnamed.
    pub(crate) const fn labelled(self, labels: &'static [&'static str]) -> Self {
        Self { labels, ..self }
    }

    /// The family's name in a formula, such as `beta`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The digits that `value`, which is one of the `parameters`, is rounded to.
    fn digits(&self, parameters: &[f64], value: f64) -> usize {
        let widths_from_zero = match (self.form, parameters) {
            (Form::LocationScale, &[.., location, scale]) => location.abs() / scale,
            (Form::Bounds, &[lower, .., upper]) => lower.abs() / (upper - lower),
            _ => parameters[0].sqrt(),
        };
        let needed = (DIGITS_OF_THE_WIDTH + widths_from_zero.log10().ceil()) as usize;
        // A probability near 1 is known by its distance from 1.
        let is_probability = self.form == Form::Count && value < 1.0;
        let nines = if is_probability { -(1.0 - value).log10() as usize } else { 0 };
        (needed.clamp(LEAST_DIGITS, ALL_DIGITS) + nines).min(ALL_DIGITS)
    }

    fn write(&self, parameters: &[f64], f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        for (i, &value) in parameters.iter().enumerate() {
            f.write_str(if i == 0 { "(" } else { ", " })?;
            if let Some(label) = self.labels.get(i).filter(|label| !label.is_empty()) {
                write!(f, "{label}=")?;
            }
            write_number(value, f.alternate().then(|| self.digits(parameters, value)), f)?;
        }
        f.write_str(")")
    }
}

impl Formula {
    /// A family's formula, as [`Univariate::formula`](crate::Univariate::formula) returns it.
    pub(crate) fn family(signature: &'static Signature, parameters: &[f64]) -> Option<Self> {
        Some(Self::Family(signature, Parameters(parameters.into())))
    }

    /// Whether it is made of families alone, whose densities are cheap.
    pub(crate) fn is_closed_form(&self) -> bool {
        match self {
            Self::Family(..) => true,
            Self::Mixture(parts) => parts.iter().all(|(_, part)| part.is_closed_form()),
            Self::Truncated(base, ..) => base.is_closed_form(),
            Self::Text(_) => false,
        }
    }
}

impl Display for Formula {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Family(signature, parameters) => signature.write(parameters, f),
            Self::Mixture(parts) => {
                for (i, (weight, part)) in parts.iter().enumerate() {
                    let is_nested = matches!(part, Self::Mixture(_));
                    f.write_str(if i == 0 { "" } else { " + " })?;
                    write_number(*weight, f.alternate().then_some(LEAST_DIGITS), f)?;
                    f.write_str(if is_nested { "*(" } else { "*" })?;
                    part.fmt(f)?;
                    f.write_str(if is_nested { ")" } else { "" })?;
                }
                Ok(())
            }
            Self::Truncated(base, lower, upper) => {
                f.write_str("truncate(")?;
                base.fmt(f)?;
                for &bound in [lower, upper] {
                    f.write_str(", ")?;
                    write_number(bound, None, f)?;
                }
                f.write_str(")")
            }
        }
    }
}

/// Rounded to `digits`, or with none in the fewest digits that give the same double.
fn write_number(value: f64, digits: Option<usize>, f: &mut Formatter<'_>) -> fmt::Result {
    let mut buffer = zmij::Buffer::new();
    let full = buffer.format(value + 0.0);
    let full = full.strip_suffix(".0").unwrap_or(full);
    let is_short = full.len() <= SHORT || (value.fract() == 0.0 && value.abs() < LARGEST_WHOLE);
    match digits.filter(|_| !is_short) {
        Some(digits) => write!(f, "{:.digits$}", Brief(value)),
        // An exponent needs no plus.
        None => full.split('+').try_for_each(|part| f.write_str(part)),
    }
}
