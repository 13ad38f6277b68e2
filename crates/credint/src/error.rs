//! What can go wrong.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use crate::message::Message;
use crate::text::{LONGEST_EXCERPT, plain};

/// The result of anything that can be refused or can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request, or one question in it, has no answer. It prints as the cause, the place and the way out.
///
/// ```
/// # use credint::{Distribution, ErrorKind};
/// let error = "betta(9, 5)".parse::<Distribution>().unwrap_err();
/// assert_eq!(*error.kind(), ErrorKind::UnknownName);
/// assert!(error.to_string().contains("did you mean `beta`?"));
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Error(Box<Failure>);

#[derive(Debug, Clone, PartialEq)]
struct Failure {
    kind: ErrorKind,
    message: Message,
}

/// The kinds of [`Error`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A text is not in the grammar.
    Syntax,
    /// A name is not that of one column, posterior, family or function.
    UnknownName,
    /// The settings do not fit each other, or the source.
    Request,
    /// The data cannot be read, or are not what the model takes.
    Data,
    /// The input is past a stated limit.
    Limit,
    /// The statistics have no answer, or it cannot be computed.
    Statistics(credint_core::Error),
    /// The answer cannot be written.
    Write(std::io::ErrorKind),
    /// The caller stopped the run.
    Cancelled,
}

impl Error {
    /// An error of this kind. Any [`Setting`](crate::Setting) in the message is left for the front end to spell.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self(Box::new(Failure { kind, message: Message::new(message) }))
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The cause, the place and the way out.
    pub fn message(&self) -> &Message {
        &self.0.message
    }

    /// Says where the error happened, before what it was.
    pub fn within(mut self, place: impl Display) -> Self {
        self.0.message = Message::new(format_args!("{place}: {}", self.0.message.unspelled()));
        self
    }

    /// Only its first line, for a warning.
    pub(crate) fn in_brief(self) -> Self {
        Self::new(self.0.kind, self.0.message.unspelled().lines().next().unwrap_or_default())
    }

    /// Adds the text, with carets under `span` and then the hint.
    pub(crate) fn under(mut self, text: &str, span: Range<usize>, hint: &str) -> Self {
        let marked_end = text.floor_char_boundary(span.end.min(span.start + LONGEST_EXCERPT));
        let shown_start = text.floor_char_boundary(span.start.saturating_sub(LONGEST_EXCERPT));
        let shown_end = text.floor_char_boundary(marked_end + LONGEST_EXCERPT);
        let piece = |range: Range<usize>| plain(text.get(range).unwrap_or_default());
        let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };

        let before = [ellipsis(shown_start > 0), &piece(shown_start..span.start)].concat();
        let marked = piece(span.start..marked_end);
        let after = [&piece(marked_end..shown_end), ellipsis(shown_end < text.len())].concat();
        let pointer = format!("{}{} {hint}", " ".repeat(before.width()), "^".repeat(marked.width().max(1)));
        let cause = self.0.message.unspelled();
        self.0.message =
            Message::new(format_args!("{cause}\n  {before}{marked}{after}\n  {}", pointer.trim_end()));
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.message.fmt(f)
    }
}

impl std::error::Error for Error {}

impl From<credint_core::Error> for Error {
    fn from(error: credint_core::Error) -> Self {
        Self::new(ErrorKind::Statistics(error.clone()), error)
    }
}

/// Says where a failed result went wrong.
pub trait Within<T> {
    /// The result, with [`Error::within`] applied to its error.
    fn within(self, place: impl Display) -> Result<T>;
}

impl<T, E: Into<Error>> Within<T> for Result<T, E> {
    #[inline]
    fn within(self, place: impl Display) -> Result<T> {
        self.map_err(|error| error.into().within(place))
    }
}

/// Returns early with an [`Error`] of the named [`ErrorKind`], and a message in the form that `format!` takes.
#[doc(hidden)]
#[macro_export]
macro_rules! refuse {
    ($kind:ident, $($message:tt)*) => {
        return Err($crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)*)))
    };
}
