//! Sentences that name a request's settings, which each front end spells in its own way.

use std::fmt::{self, Display, Formatter};

/// These enclose a setting's name inside a message. Both are control characters, which users' text is cleared of.
const OPENS: char = '\u{2}';
const CLOSES: char = '\u{3}';

/// A field of a request, such as `known_sd`.
///
/// It is formatted only into a [`Message`], where it leaves a mark for [`Message::spelled`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Setting(&'static str);

impl Setting {
    /// The setting with this name, in snake case.
    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }

    /// Its name, in snake case.
    pub const fn name(self) -> &'static str {
        self.0
    }
}

impl Display for Setting {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{OPENS}{}{CLOSES}", self.0)
    }
}

/// How a front end writes the setting of a given name.
pub type Spelling = fn(&str) -> String;

/// A setting as a Rust caller knows it: by its name, in backticks.
pub fn as_field(name: &str) -> String {
    format!("`{name}`")
}

/// Words for a user. It prints with each [`Setting`] as a field's name.
///
/// ```
/// # use credint::{Message, setting};
/// let message = Message::new(format!("give {}", setting::KNOWN_SD));
/// assert_eq!(message.to_string(), "give `known_sd`");
/// assert_eq!(message.spelled(|name| format!("--{}", name.replace('_', "-"))), "give --known-sd");
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Message(String);

impl Message {
    /// From text into which settings may have been formatted.
    pub fn new(text: impl Display) -> Self {
        Self(text.to_string())
    }

    /// The text, with each setting written by `spelling`.
    pub fn spelled(&self, spelling: Spelling) -> String {
        let mut text = String::with_capacity(self.0.len());
        let mut rest = &self.0[..];
        while let Some((before, marked)) = rest.split_once(OPENS)
            && let Some((name, after)) = marked.split_once(CLOSES)
        {
            text.push_str(before);
            text.push_str(&spelling(name));
            rest = after;
        }
        text + rest
    }

    /// The text with its marks, to be formatted into a longer message.
    pub fn unspelled(&self) -> &str {
        &self.0
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(as_field))
    }
}
