//! Labels that differ so little that they may be meant as one.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::warning::Warning;

/// Labels such as `Control` and `control.` are kept apart, which may not be what was meant.
pub(crate) fn look_alike<'a>(labels: impl Iterator<Item = &'a str> + Clone) -> Option<Warning> {
    // Most labels are their own plain form, so only the others are listed.
    let mut by_plain_form = foldhash::HashMap::default();
    for label in labels.clone().filter(|label| !is_plain(label)) {
        if let Some(twin) = by_plain_form.insert(plain_form(label), label).filter(|&twin| twin != label) {
            return Some(Warning::LookAlike(twin.into(), label.into()));
        }
    }
    labels.filter(|_| !by_plain_form.is_empty()).find_map(|label| {
        let twin = *by_plain_form.get(label)?;
        (twin != label).then(|| Warning::LookAlike(twin.into(), label.into()))
    })
}

fn is_plain(label: &str) -> bool {
    let is_lower_ascii = label.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    is_lower_ascii && !label.ends_with('.') && !label.contains("  ")
}

pub(super) fn plain_form(label: &str) -> Cow<'_, str> {
    if is_plain(label) {
        return label.into();
    }
    let lower = label.nfkc().collect::<String>().to_lowercase();
    lower.trim_end_matches('.').split_whitespace().collect::<Vec<_>>().join(" ").into()
}
