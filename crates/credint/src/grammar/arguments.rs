//! Matching a call's arguments to its parameters.

use super::parser::{Argument, Syntax, Tree};
use crate::error::{Error, ErrorKind, Result};
use crate::names::{is_same_name, suggestion};

/// One parameter's spellings, its usual name first.
pub(crate) type Parameter = &'static [&'static str];

/// A call's arguments, in the order of its parameters.
pub(crate) struct Arguments<'a> {
    pub syntax: &'a Syntax,
    pub call: &'a Tree,
    pub name: &'a str,
    parameters: &'a [Parameter],
    slots: Vec<Option<Given<'a>>>,
}

#[derive(Clone, Copy)]
struct Given<'a> {
    /// The spelling that named it, if any.
    spelling: Option<&'static str>,
    value: &'a Tree,
}

impl<'a> Arguments<'a> {
    /// Named arguments take their places first, and the others fill what is left.
    pub fn new(
        syntax: &'a Syntax,
        call: &'a Tree,
        name: &'a str,
        parameters: &'a [Parameter],
        given: &'a [Argument],
    ) -> Result<Self> {
        let mut this = Self { syntax, call, name, parameters, slots: vec![None; parameters.len()] };
        for Argument { label, value } in given {
            if let Some(label) = label {
                this.place_named(label, value)?;
            }
        }
        for Argument { value, .. } in given.iter().filter(|argument| argument.label.is_none()) {
            let Some(free) = this.slots.iter_mut().find(|slot| slot.is_none()) else {
                return Err(syntax.error(value, format!("too many parameters for {name}"), &this.usage()));
            };
            *free = Some(Given { spelling: None, value });
        }
        Ok(this)
    }

    fn place_named(&mut self, label: &str, value: &'a Tree) -> Result<()> {
        let parameters = self.parameters.iter().enumerate();
        let spellings =
            parameters.flat_map(|(index, parameter)| parameter.iter().map(move |&known| (index, known)));
        let Some((index, spelling)) = spellings.clone().find(|(_, known)| is_same_name(known, label)) else {
            let error =
                Error::new(ErrorKind::UnknownName, format!("{} has no parameter `{label}`", self.name));
            return Err(self.syntax.marking(
                value,
                error,
                &suggestion(label, spellings.map(|(_, known)| known)),
            ));
        };
        if self.slots[index].is_some() {
            let message = format!("{}'s {} is given twice", self.name, self.parameters[index][0]);
            return Err(self.syntax.error(value, message, ""));
        }
        self.slots[index] = Some(Given { spelling: Some(spelling), value });
        Ok(())
    }

    fn usage(&self) -> String {
        let names: Vec<&str> = self.parameters.iter().map(|parameter| parameter[0]).collect();
        format!("write {}({})", self.name, names.join(", "))
    }

    pub fn tree(&self, index: usize) -> Result<&'a Tree> {
        self.slots[index].map(|given| given.value).ok_or_else(|| {
            let message = format!("{} needs its {}", self.name, self.parameters[index][0]);
            self.syntax.error(self.call, message, &self.usage())
        })
    }

    pub fn number(&self, index: usize) -> Result<f64> {
        self.syntax.constant(self.tree(index)?)
    }

    pub fn number_or(&self, index: usize, default: f64) -> Result<f64> {
        if self.slots[index].is_some() { self.number(index) } else { Ok(default) }
    }

    /// The name that the argument was given by, if any.
    pub fn spelling(&self, index: usize) -> Option<&'static str> {
        self.slots[index]?.spelling
    }

    /// Points a constructor's refusal at the argument that it was about.
    pub fn check<T>(&self, built: credint_core::Result<T>) -> Result<T> {
        built.map_err(|error| self.placed(error))
    }

    fn placed(&self, error: credint_core::Error) -> Error {
        let is_culprit = |tree: &&Tree| match error {
            credint_core::Error::Parameter { value, .. } => self.syntax.constant(tree) == Ok(value),
            _ => false,
        };
        let culprit = self.slots.iter().flatten().map(|given| given.value).find(is_culprit);
        self.syntax.marking(culprit.unwrap_or(self.call), Error::from(error).within(self.name), "")
    }
}
