//! Groups of rows, and the keys that tell them apart.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexSet;

use crate::error::Result;
use crate::exec::batch::{self, Batches};
use crate::frame::{Columns, Labels};
use crate::part::Part;
use crate::refuse;
use crate::source::opened::LateWarnings;
use crate::text::excerpt;
use crate::warning::Warning;

/// Stands between the labels of a key. It is a control character, which `keys` refuses in a label.
pub(super) const JOIN: char = '\u{1f}';

#[derive(Clone)]
pub(super) struct Group<S> {
    /// From 0, and different for each.
    pub number: usize,
    /// Empty where all of a part's rows are pooled.
    pub name: String,
    pub part: Part,
    pub data: S,
}

pub(super) struct Observed<S> {
    pub groups: Batches<Group<S>>,
    /// None while the rows stream.
    pub count: Option<usize>,
    /// Where the data came from, if that is a table.
    pub fact: Option<String>,
    pub warnings: LateWarnings,
}

/// Each row's labels in these columns, as one key. None if there are no columns.
pub(super) fn keys<'a>(columns: &'a Columns, positions: &[usize]) -> Result<Option<Cow<'a, Labels>>> {
    let each = positions.iter().map(|&position| columns.labels(position));
    if let Some(label) = each.clone().find_map(|labels| labels.containing(JOIN)) {
        refuse!(Data, "the label `{}` holds a unit separator, which is a control character", excerpt(label));
    }
    Ok(each.map(Cow::Borrowed).reduce(|sofar, next| Cow::Owned(sofar.paired_with(&next, JOIN))))
}

/// A key of several labels as a name.
pub(super) fn dotted(key: String) -> String {
    if key.contains(JOIN) { key.replace(JOIN, ".") } else { key }
}

/// The data of every group, each under a key of its part's labels and then its own.
pub(super) struct Pooled<S> {
    pub keyed: Vec<(String, S)>,
    /// The names of the columns that the parts' labels come from.
    pub within: Vec<Arc<str>>,
    pub fact: Option<String>,
    pub warnings: Vec<Warning>,
}

impl<S: Send + 'static> Pooled<S> {
    /// The groups, part by part. Parts, and the names within each, are in order of first appearance.
    pub fn into_observed(self) -> Observed<S> {
        let Self { keyed, within, fact, warnings } = self;
        let group = |(key, data): (String, S)| {
            if within.is_empty() {
                return Group { number: 0, name: dotted(key), part: Part::default(), data };
            }
            let mut labels = key.splitn(within.len() + 1, JOIN);
            let part = Part::of_labels(&within, labels.by_ref().take(within.len()));
            Group { number: 0, name: dotted(labels.next().unwrap_or_default().into()), part, data }
        };
        let mut groups: Vec<Group<S>> = keyed.into_iter().map(group).collect();
        if !within.is_empty() {
            let parts: IndexSet<Part> = groups.iter().map(|group| group.part.clone()).collect();
            let names: IndexSet<String> = groups.iter().map(|group| group.name.clone()).collect();
            groups.sort_by_cached_key(|group| {
                (parts.get_index_of(&group.part), names.get_index_of(&group.name))
            });
        }
        for (number, group) in groups.iter_mut().enumerate() {
            group.number = number;
        }
        let count = Some(groups.len());
        Observed { count, groups: batch::of(groups), fact, warnings: Box::new(move || Ok(warnings.clone())) }
    }
}
