//! The parts into which a run is split.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use indexmap::IndexMap;

use crate::error::Result;

/// A set of posteriors that are pooled, compared and combined only with each other.
///
/// They share their labels in the columns of [`Update::within`](crate::Update::within), and their prior if there are
/// several. A part prints as those, such as `Web, flat`. The default is the whole of a run that is not split.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Part {
    within: Option<Arc<[ColumnAndLabel]>>,
    prior: Option<Arc<str>>,
}

type ColumnAndLabel = (Arc<str>, String);

impl Part {
    pub(crate) fn of_labels<'a>(columns: &[Arc<str>], labels: impl Iterator<Item = &'a str>) -> Self {
        let within = || columns.iter().cloned().zip(labels.map(String::from)).collect();
        Self { within: (!columns.is_empty()).then(within), prior: None }
    }

    #[inline]
    pub(crate) fn under_prior(&self, prior: Option<&Arc<str>>) -> Self {
        Self { within: self.within.clone(), prior: prior.cloned() }
    }

    /// Whether the run is not split.
    #[inline]
    pub fn is_whole(&self) -> bool {
        self.within.is_none() && self.prior.is_none()
    }

    /// Each column's name with this part's label in it, and then `prior` with its text if there are several.
    ///
    /// That last key is `(prior)` if a column is called `prior` too.
    pub fn labels(&self) -> impl Iterator<Item = (&str, &str)> {
        let columns = self.within.iter().flat_map(|labels| labels.iter());
        let columns = columns.map(|(column, label)| (&**column, label.as_str()));
        let key = if columns.clone().any(|(column, _)| column == "prior") { "(prior)" } else { "prior" };
        columns.chain(self.prior.iter().map(move |prior| (key, &**prior)))
    }

    /// The name of something in this part, such as `B (Web)`.
    pub fn qualify(&self, name: &str) -> String {
        if self.is_whole() { name.into() } else { format!("{name} ({self})") }
    }
}

impl Display for Part {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (i, (_, label)) in self.labels().enumerate() {
            write!(f, "{}{label}", if i == 0 { "" } else { ", " })?;
        }
        Ok(())
    }
}

/// The items of each part, with the parts in order of first appearance.
pub(crate) fn by_part<T>(items: Vec<T>, part_of: impl Fn(&T) -> &Part) -> IndexMap<Part, Vec<T>> {
    let mut parts: IndexMap<Part, Vec<T>> = IndexMap::new();
    for item in items {
        parts.entry(part_of(&item).clone()).or_default().push(item);
    }
    parts
}

/// A part that has no answer does not cost the others theirs. If none has one, the first's reason is the error.
pub(crate) fn unless_all_fail<T>(answers: Vec<Result<T>>) -> Result<Vec<Result<T>>> {
    match answers.first() {
        Some(Err(error)) if answers.iter().all(Result::is_err) => Err(error.clone()),
        _ => Ok(answers),
    }
}
