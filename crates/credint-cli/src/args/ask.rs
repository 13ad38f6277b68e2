//! The questions.

use clap::Args;
use credint::setting::{DERIVE, LOSS, PROB, ROPE, TRANSFORM};
use credint::{Ask, Result, Within, grammar};

use super::output::Output;
use super::values::{parse, parse_each};

#[derive(Args)]
#[command(next_help_heading = "Questions")]
pub struct Questions {
    /// A probability: '>0.5' or '0.4..0.6' of each posterior, or an event with names such as 'B > A'
    #[arg(long, value_name = "EVENT", allow_hyphen_values = true)]
    prob: Vec<String>,
    /// Replace each posterior with this function of x
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    transform: Option<String>,
    /// Add a posterior computed from named ones
    #[arg(long, value_name = "NAME = EXPR")]
    derive: Vec<String>,
    /// The best estimate under squared, absolute, zero-one[(tolerance)], linear(under=U, over=O),
    /// quadratic(under=U, over=O), linex(c), huber(delta), or an expression in `estimate` and `x`
    #[arg(long, value_name = "LOSS", allow_hyphen_values = true)]
    loss: Vec<String>,
    /// The share of the posterior in a range of practical equivalence, and where the HPD lies
    #[arg(long, value_name = "LO,HI", allow_hyphen_values = true)]
    rope: Option<String>,
    /// P(best) and the expected loss of each posterior, and its difference and lift against the first
    #[arg(long)]
    compare: bool,
    /// Compare against this posterior instead of the first
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    baseline: Option<String>,
    /// The lowest is best
    #[arg(long)]
    lower_is_better: bool,
    #[command(flatten)]
    pub output: Output,
}

impl Questions {
    pub fn request(&self) -> Result<Ask> {
        Ok(Ask {
            prob: parse_each(PROB, &self.prob)?,
            transform: self.transform.as_deref().map(|text| parse(TRANSFORM, text)).transpose()?,
            derive: parse_each(DERIVE, &self.derive)?,
            loss: parse_each(LOSS, &self.loss)?,
            rope: self.rope.as_deref().map(grammar::range).transpose().within(ROPE)?,
            compare: self.compare,
            baseline: self.baseline.clone(),
            lower_is_better: self.lower_is_better,
            ..self.output.request()?
        })
    }
}
