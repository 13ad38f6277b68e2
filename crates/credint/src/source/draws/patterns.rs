//! Picking variables by name.

use crate::error::Result;
use crate::grammar::lists::list;
use crate::message::Setting;
use crate::names::{is_same_name, suggestion};
use crate::refuse;
use crate::text::excerpt;

/// Names with `*` as the only wildcard.
pub(super) struct Patterns<'a>(Vec<&'a str>);

/// Whether a column is the sampler's own, such as `lp__`.
pub(super) fn is_internal(name: &str) -> bool {
    name.ends_with("__")
}

/// `theta` also stands for `theta[1]`, and a wildcard leaves the sampler's own columns hidden.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else {
        let array = name.split_once('[').map(|(array, _)| array);
        return is_same_name(pattern, name) || array.is_some_and(|array| is_same_name(array, pattern));
    };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(inside) = name.strip_prefix(first).and_then(|name| name.strip_suffix(last)) else {
        return false;
    };
    let has_middle =
        middle.split('*').try_fold(inside, |left, part| Some(left.split_once(part)?.1)).is_some();
    has_middle && (is_internal(pattern) || !is_internal(name))
}

impl<'a> Patterns<'a> {
    /// Each text may list several.
    pub fn new(texts: &'a [String]) -> Self {
        Self(texts.iter().flat_map(|text| list(text)).map(|pattern| pattern.trim_matches('`')).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn include(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| matches(pattern, name))
    }

    /// Fails if one of them matches none of the names.
    pub fn check(&self, setting: Setting, names: &[String]) -> Result<()> {
        let Some(pattern) = self.0.iter().find(|pattern| !names.iter().any(|name| matches(pattern, name)))
        else {
            return Ok(());
        };
        let hint = suggestion(pattern, names.iter().map(String::as_str));
        refuse!(UnknownName, "{setting}: no variable matches `{}`; {hint}", excerpt(pattern))
    }
}
