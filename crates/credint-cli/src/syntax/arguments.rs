//! Matching a call's arguments to its parameters.

use super::parser::{Syntax, Tree};
use crate::error::{Error, Result, suggestion};

/// One parameter's spellings, its usual name first.
pub type Parameter = &'static [&'static str];

/// A call's arguments, in the order of its parameters.
pub struct Arguments<'a> {
    syntax: &'a Syntax,
    call: &'a Tree,
    name: &'a str,
    parameters: &'a [Parameter],
    /// Each with the spelling that named it, if any.
    slots: Vec<Option<(Option<&'static str>, &'a Tree)>>,
}

impl<'a> Arguments<'a> {
    /// Named arguments take their places first, and the others fill what is left.
    pub fn new(
        syntax: &'a Syntax,
        call: &'a Tree,
        name: &'a str,
        parameters: &'a [Parameter],
        given: &'a [(Option<String>, Tree)],
    ) -> Result<Self> {
        let mut this = Self { syntax, call, name, parameters, slots: vec![None; parameters.len()] };
        for (label, value) in given.iter().filter_map(|(label, value)| Some((label.as_deref()?, value))) {
            let spelling = |parameter: &Parameter| {
                parameter.iter().copied().find(|known| known.eq_ignore_ascii_case(label))
            };
            let Some((index, spelling)) =
                parameters.iter().enumerate().find_map(|(i, parameter)| Some((i, spelling(parameter)?)))
            else {
                let hint =
                    suggestion(label, parameters.iter().flat_map(|parameter| parameter.iter().copied()));
                return Err(syntax.error(value, format!("{name} has no parameter `{label}`"), &hint));
            };
            if this.slots[index].replace((Some(spelling), value)).is_some() {
                return Err(syntax.error(
                    value,
                    format!("{name}'s {} is given twice", parameters[index][0]),
                    "",
                ));
            }
        }
        for (_, value) in given.iter().filter(|(label, _)| label.is_none()) {
            let Some(free) = this.slots.iter_mut().find(|slot| slot.is_none()) else {
                return Err(syntax.error(value, format!("too many parameters for {name}"), &this.usage()));
            };
            *free = Some((None, value));
        }
        Ok(this)
    }

    fn usage(&self) -> String {
        format!(
            "write {}({})",
            self.name,
            self.parameters.iter().map(|parameter| parameter[0]).collect::<Vec<_>>().join(", ")
        )
    }

    pub fn tree(&self, index: usize) -> Result<&'a Tree> {
        let missing = || {
            self.syntax.error(
                self.call,
                format!("{} needs its {}", self.name, self.parameters[index][0]),
                &self.usage(),
            )
        };
        self.slots[index].map(|(_, tree)| tree).ok_or_else(missing)
    }

    pub fn number(&self, index: usize) -> Result<f64> {
        self.syntax.constant(self.tree(index)?)
    }

    pub fn number_or(&self, index: usize, default: f64) -> Result<f64> {
        if self.is_given(index) { self.number(index) } else { Ok(default) }
    }

    pub fn is_given(&self, index: usize) -> bool {
        self.slots[index].is_some()
    }

    /// The name that the argument was given by, if any.
    pub fn spelling(&self, index: usize) -> Option<&'static str> {
        self.slots[index].and_then(|(spelling, _)| spelling)
    }

    /// Points a constructor's refusal at the argument that it was about.
    pub fn check<T>(&self, built: credint_core::Result<T>) -> Result<T> {
        built.map_err(|error| {
            let has_value = |tree: &&Tree| matches!(error, credint_core::Error::Parameter { value, .. } if self.syntax.constant(tree).ok() == Some(value));
            let culprit = self.slots.iter().flatten().map(|(_, tree)| *tree).find(has_value).unwrap_or(self.call);
            Error::from(error).within(self.name).under(&self.syntax.text, culprit.span.clone(), "")
        })
    }
}
