//! What can go wrong, and the exit status that it earns.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone)]
pub struct Error(Box<(Cause, String)>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Cause {
    /// The input is bad, or the question has no answer.
    Input,
    Failure,
    /// Whoever reads the output has seen enough.
    ClosedPipe,
}

impl Error {
    pub fn input(message: impl Display) -> Self {
        Self(Box::new((Cause::Input, message.to_string())))
    }

    pub fn failure(message: impl Display) -> Self {
        Self(Box::new((Cause::Failure, message.to_string())))
    }

    pub fn writing(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self(Box::new((Cause::ClosedPipe, String::new()))),
            _ => Self::failure(format!("cannot write the output: {error}")),
        }
    }

    /// Says where the error happened, before what it was.
    pub fn within(mut self, place: impl Display) -> Self {
        self.0.1 = format!("{place}: {}", self.0.1);
        self
    }

    /// Adds the text, with carets under `span` and then the hint.
    pub fn under(mut self, text: &str, span: Range<usize>, hint: &str) -> Self {
        const CONTEXT: usize = 60;
        let end = text.floor_char_boundary(span.end.min(span.start + CONTEXT));
        let (from, to) = (
            text.floor_char_boundary(span.start.saturating_sub(CONTEXT)),
            text.floor_char_boundary(end + CONTEXT),
        );
        let piece = |range: Range<usize>| {
            crate::render::plain(text.get(range).unwrap_or_default(), false).into_owned()
        };
        let before = format!("{}{}", if from > 0 { "…" } else { "" }, piece(from..span.start));
        let (marked, after) =
            (piece(span.start..end), piece(end..to) + if to < text.len() { "…" } else { "" });
        let pointer = format!("{}{} {hint}", " ".repeat(before.width()), "^".repeat(marked.width().max(1)));
        self.0.1 += &format!("\n  {before}{marked}{after}\n  {}", pointer.trim_end());
        self
    }

    pub fn message(&self) -> &str {
        &self.0.1
    }

    /// Prints the error and returns the exit status.
    pub fn report(&self, errors: &mut dyn Write) -> u8 {
        let status = match self.0.0 {
            Cause::ClosedPipe => return 0,
            Cause::Input => 2,
            Cause::Failure => 1,
        };
        let _ = writeln!(errors, "error: {}", crate::render::plain(&self.0.1, true));
        status
    }
}

impl From<credint_core::Error> for Error {
    fn from(error: credint_core::Error) -> Self {
        match error {
            credint_core::Error::Accuracy(_) | credint_core::Error::Memory { .. } => Self::failure(error),
            _ => Self::input(error),
        }
    }
}

/// Returns early with an error about the input.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err(crate::error::Error::input(format!($($message)*)))
    };
}
pub(crate) use refuse;

/// A pointer to the names most like `wanted`, or to all of them if they are few.
pub fn suggestion<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let wanted = excerpt(wanted).to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&wanted, &excerpt(name).to_lowercase());
    let mut ranked: Vec<(f64, &str)> =
        names.into_iter().filter(|name| !name.is_empty()).map(|name| (likeness(name), name)).collect();
    let quoted = |names: &[(f64, &str)]| {
        names.iter().map(|(_, name)| format!("`{}`", excerpt(name))).collect::<Vec<_>>()
    };
    let all = format!(
        "choose from {}{}",
        quoted(&ranked[..ranked.len().min(12)]).join(", "),
        if ranked.len() > 12 { ", …" } else { "" }
    );
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = ranked.first().map_or(0.0, |best| best.0);
    match ranked
        .iter()
        .take(3)
        .take_while(|(likeness, _)| *likeness > 0.78 && *likeness > best - 0.06)
        .count()
    {
        _ if ranked.is_empty() => "only numbers can stand here".into(),
        0 => all,
        near => format!("did you mean {}?", quoted(&ranked[..near]).join(" or ")),
    }
}

/// The start of a user's text, short enough for a message.
pub fn excerpt(text: &str) -> String {
    let end = text.floor_char_boundary(60);
    format!("{}{}", crate::render::plain(&text[..end], false), if end < text.len() { "…" } else { "" })
}
