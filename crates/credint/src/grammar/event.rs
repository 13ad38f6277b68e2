//! Events as users write them.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use credint_core::Interval;

use super::operator::Operator;
use super::parser::Syntax;
use super::term::Term;
use crate::error::{Error, Result};

/// Something whose probability is asked, read from text.
///
/// `>0.5` and `0.4..0.6` are asked of each posterior. An event with names, such as `B > A`, is asked once in each part.
#[derive(Debug, Clone)]
pub struct Event {
    pub(crate) text: String,
    pub(crate) form: Form,
}

#[derive(Debug, Clone)]
pub(crate) enum Form {
    OfEach(EventOfX),
    WithNames(Syntax),
}

/// An event about any one posterior.
#[derive(Debug, Clone)]
pub(crate) struct EventOfX {
    /// With x for the posterior.
    pub label: String,
    pub term: Term,
}

impl FromStr for Event {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let operand = text.trim_start_matches(['<', '>', '=', '!', '≤', '≥']);
        let comparison = &text[..text.len() - operand.len()];
        let form = if !comparison.is_empty() {
            Form::OfEach(EventOfX::new(&Syntax::parse(&format!("x {comparison} {}", operand.trim()))?)?)
        } else if let Some(range) = EventOfX::of_range(text)? {
            Form::OfEach(range)
        } else {
            Form::WithNames(Syntax::parse(text)?)
        };
        Ok(Self { text: text.into(), form })
    }
}

impl Display for Event {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl EventOfX {
    /// Fails if the text has any name but x.
    pub fn new(syntax: &Syntax) -> Result<Self> {
        let term = checked(syntax, syntax.function_of(&syntax.root, &["x"])?)?;
        Ok(Self { label: syntax.text.clone(), term })
    }

    /// None unless the text is two numbers with dots between them. A name may have two dots too.
    fn of_range(text: &str) -> Result<Option<Self>> {
        let Ok(Some([from, to])) = Syntax::parse_range(text, &[".."]) else { return Ok(None) };
        let (Ok(lower), Ok(upper)) = (from.constant(&from.root), to.constant(&to.root)) else {
            return Ok(None);
        };
        let label = format!("{} <= x <= {}", from.text_of(&from.root), to.text_of(&to.root));
        Ok(Some(Self { label, term: within(Interval::new(lower, upper)?) }))
    }
}

/// Refuses a term that is a number, not an event.
pub(crate) fn checked(syntax: &Syntax, term: Term) -> Result<Term> {
    if term.is_event() {
        return Ok(term);
    }
    let hint = "write '>0.5', '0.4..0.6' or 'B > A'; a name that is a number goes in backticks";
    Err(syntax.error(&syntax.root, "an event compares a posterior with something", hint))
}

/// The event that the variable is in `range`, ends included.
pub(crate) fn within(range: Interval) -> Term {
    let side = |operator, end| Term::binary(operator, Term::Variable(0), Term::Constant(end));
    Term::binary(Operator::And, side(Operator::AtLeast, range.lower()), side(Operator::AtMost, range.upper()))
}
