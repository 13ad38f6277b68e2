//! Functions of posteriors as users write them.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;
use std::sync::Arc;

use super::lists::named;
use super::parser::Syntax;
use super::term::Term;
use crate::error::{Error, Result, Within};
use crate::refuse;
use crate::text::excerpt;

/// A function of `x`, read from text such as `x/(1 - x)`.
#[derive(Debug, Clone)]
pub struct Transform {
    pub(crate) text: String,
    pub(crate) term: Arc<Term>,
}

impl FromStr for Transform {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let syntax = Syntax::parse(text.trim())?;
        Ok(Self { term: Arc::new(syntax.function_of(&syntax.root, &["x"])?), text: syntax.text })
    }
}

impl Display for Transform {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A named function of named posteriors, read from text such as `gap = B - A`.
#[derive(Debug, Clone)]
pub struct Derived {
    pub(crate) name: String,
    pub(crate) syntax: Syntax,
}

impl FromStr for Derived {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((name, expression)) = named(text).filter(|(name, _)| !name.is_empty()) else {
            refuse!(
                Syntax,
                "it needs a name and an expression, such as 'gap = B - A', not `{}`",
                excerpt(text)
            );
        };
        Ok(Self { name: name.into(), syntax: Syntax::parse(expression).within(excerpt(name))? })
    }
}

impl Display for Derived {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name, self.syntax.text)
    }
}
