//! Finding a table's header among its first lines, in a text or a sheet.
//!
//! A header is proved by names that stand above values. Where nothing proves one, the first line that reaches across
//! the table is the header, unless it is plainly a row. What the request asks for has no say.

mod body;
mod line;

use credint::Warning;
use credint::frame::Schema;
use credint::text::excerpt;

pub(super) use self::body::Body;
pub(super) use self::line::{CELLS_SEEN, Cell, LINES_SEEN, Line, ValueColumns};
use super::options::Header;
use super::remarks::{and_others, said};
use super::setting::HEADER;
use super::shape::Shape;

/// How many lines may stand above the header, apart from comments.
const MOST_TITLE_LINES: usize = 30;

/// The line at which a table starts, and what that line is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Start {
    /// Among the lines that were searched.
    pub position: usize,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A header that the user gave, or that has names above values.
    ProvedHeader,
    /// A header because it comes first.
    LikelyHeader,
    /// A header that has values too, where the rows do.
    DoubtfulHeader,
    Row,
}

/// The names of the columns of a table without a header.
pub(super) fn numbered(width: usize) -> Vec<String> {
    (1..=width).map(|column| format!("v{column}")).collect()
}

/// A header's cell as a name, on one line.
pub(super) fn name(cell: &str) -> String {
    cell.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A table's first lines, from the header on if that is `given`.
pub(super) struct Search<'a> {
    pub lines: &'a [Line],
    pub body: &'a Body,
    pub given: Option<Header>,
}

/// How well a line names the columns. The fields count in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    fits: bool,
    names: usize,
    is_no_comment: bool,
    filled: usize,
}

impl Search<'_> {
    /// None if there is nothing but comments.
    pub fn start(&self) -> Option<Start> {
        let proved = |position| Start { position, role: Role::ProvedHeader };
        match self.given {
            Some(Header::At(_)) => (!self.lines.is_empty()).then(|| proved(0)),
            Some(Header::None) => {
                let position = self.lines.iter().position(|line| !line.is_comment)?;
                Some(Start { position, role: Role::Row })
            }
            None => self.names_above_values().map(proved).or_else(|| self.first_of_the_table()),
        }
    }

    /// How many of a line's cells are names above values. An outcome such as `y` is one if none like it follows.
    fn names(&self, position: usize) -> usize {
        let below = &self.lines[position + 1..];
        let is_name = |&(column, shape): &(usize, Shape)| match shape {
            Shape::Word => true,
            Shape::Outcome(_) => below.iter().all(|line| line.shape(column) != shape),
            _ => false,
        };
        let shapes = self.lines[position].shapes().enumerate();
        shapes.filter(|&(column, _)| self.body.values.has(column)).filter(is_name).count()
    }

    /// The line with the best [`Score`] above the rows.
    fn names_above_values(&self) -> Option<usize> {
        let mut best: Option<(usize, Score)> = None;
        let mut follows_row = false;
        for (position, line) in self.lines.iter().enumerate().take(MOST_TITLE_LINES) {
            let (fits, names) = (self.body.fits(line), self.names(position));
            // One line such as `Year,2026` may belong to a title, but not two of them, nor bare values.
            let is_row = fits && names == 0 && line.has_value() && !line.is_comment;
            if is_row && line.reach >= self.body.usual_reach && (follows_row || !line.has_word()) {
                break;
            }
            follows_row = is_row;
            // Files that were joined have their header again.
            if best.as_ref().is_some_and(|&(above, _)| self.lines[above].texts().eq(line.texts())) {
                break;
            }
            // A header of the wrong width is kept for the error that follows, if it stands right above a row.
            let is_above_row = self.lines.get(position + 1).is_some_and(|next| !next.follows_blank);
            let may_head = if line.is_comment { fits && is_above_row } else { fits || is_above_row };
            if names == 0 || !may_head || self.body.is_title(line) {
                continue;
            }
            let score = Score {
                fits,
                names,
                is_no_comment: !line.is_comment,
                filled: line.filled().min(self.body.usual_reach),
            };
            let is_better = |(above, best): &(usize, Score)| {
                score > *best || (score == *best && self.is_title_of(&self.lines[*above], line))
            };
            if best.as_ref().is_none_or(is_better) {
                best = Some((position, score));
            }
        }
        best.map(|(position, _)| position)
    }

    /// Of two lines that could each be the header, whether the upper is a title. If not, the lower is a row.
    fn is_title_of(&self, upper: &Line, lower: &Line) -> bool {
        let words = |line: &Line| line.texts().flat_map(str::split_whitespace).count();
        let reads_as_title = self.body.is_one_column
            && words(upper) > words(lower)
            && lower.texts().all(|name| name.starts_with(char::is_alphabetic));
        // A word among numbers is rare, so one sign is enough there.
        if self.lines.iter().any(|line| line.shapes().any(|shape| shape == Shape::Number)) {
            lower.follows_blank || reads_as_title
        } else {
            lower.follows_blank && reads_as_title
        }
    }

    fn first_of_the_table(&self) -> Option<Start> {
        let candidates = || self.lines.iter().enumerate().filter(|(_, line)| !line.is_comment);
        let is_in_table = |line: &Line| {
            let reaches_across = line.reach >= self.body.usual_reach || line.has_value();
            self.body.fits(line) && !self.body.is_title(line) && reaches_across
        };
        let (mut position, mut line) =
            candidates().find(|(_, line)| is_in_table(line)).or(candidates().next())?;
        // In one column of words, a title looks like any other line.
        if let Some((lower, below)) =
            candidates().skip_while(|&(i, _)| i <= position).find(|(_, line)| line.follows_blank)
            && self.body.values.is_empty()
            && self.lines[position..lower].iter().all(|above| self.is_title_of(above, below))
            && !self.recurs(lower)
        {
            (position, line) = (lower, below);
        }
        let has_values_above_values =
            line.shapes().enumerate().any(|(column, shape)| shape.is_value() && self.body.values.has(column));
        let role = match line.has_word() {
            false if self.are_numbers_names(position) => Role::DoubtfulHeader,
            false if line.has_value() || !self.body.values.is_empty() => Role::Row,
            _ if self.recurs(position) && self.body.is_one_column => Role::Row,
            _ if has_values_above_values => Role::DoubtfulHeader,
            _ => Role::LikelyHeader,
        };
        Some(Start { position, role })
    }

    fn recurs(&self, position: usize) -> bool {
        self.lines[position + 1..].iter().any(|line| line.texts().eq(self.lines[position].texts()))
    }

    /// Whether a line of numbers alone is quoted, as R writes names, or counts from 0, as pandas does.
    fn are_numbers_names(&self, position: usize) -> bool {
        let (line, below) = (&self.lines[position], &self.lines[position + 1..]);
        let is_alone_quoted = line.is_quoted
            && line.texts().all(|text| text.bytes().all(|byte| byte.is_ascii_digit()))
            && !below.is_empty()
            && below.iter().all(|row| !row.is_quoted);
        let is_beside_index =
            line.shape(0) == Shape::Empty && below.iter().all(|row| row.shape(0) != Shape::Empty);
        let is_counting = self.counts_from_zero(position) && (line.filled() > 1 || is_beside_index);
        is_alone_quoted || is_counting
    }

    /// Whether a line is 0, 1, 2 and so on, and unlike the rows below it.
    fn counts_from_zero(&self, position: usize) -> bool {
        let (line, below) = (&self.lines[position], &self.lines[position + 1..]);
        let is_like_it = |row: &Line| row.texts().all(|text| text.len() == 1);
        line.texts().zip(0..).all(|(text, count)| text == count.to_string())
            && !below.is_empty()
            && !below.iter().any(is_like_it)
    }

    /// What the user should hear of a `start` that they did not give.
    pub fn warnings(&self, start: Start, schema: &Schema) -> Vec<Warning> {
        if self.given.is_some() {
            return Vec::new();
        }
        let line = &self.lines[start.position];
        let (place, shown, number) = (schema.place(line.number), quoted(line), line.number);
        // Such as <0.5 or 12kg, and y.
        let is_like_a_value =
            |text: &str| text.starts_with(|c: char| c.is_ascii_digit() || "<>≤≥~".contains(c));
        let is_letter = |text: &str| matches!(text.as_bytes(), [letter] if letter.is_ascii_alphabetic());
        let may_be_row = start.role == Role::DoubtfulHeader
            || (self.body.is_one_column && line.texts().any(is_like_a_value));
        let may_be_header = self.counts_from_zero(start.position) || line.texts().all(is_letter);
        let about_itself = match start.role {
            Role::Row => may_be_header.then(|| {
                format!("{place}: took {shown} for a value; if it is the header, give {HEADER} {number}")
            }),
            _ => may_be_row
                .then(|| format!("{place}: took {shown} for the header; if it is a row, give {HEADER} none")),
        };
        self.passed_over(start, schema).into_iter().chain(about_itself).map(said).collect()
    }

    /// The lines above the table, unless it is certain that they are no part of it.
    fn passed_over(&self, start: Start, schema: &Schema) -> Option<String> {
        let is_doubtful = |&position: &usize| match &self.lines[position] {
            line if line.is_comment => {
                let is_prose = line.filled() == 1 && line.texts().any(|text| text.contains(' '));
                self.body.could_be_row(line) && !is_prose
            }
            // Above names and a blank line, one cell of words is a title.
            line if line.filled() == 1 && line.has_word() && !self.body.values.is_empty() => {
                self.body.is_one_column && !self.lines[start.position].follows_blank
            }
            line => line.has_value() || (self.body.fits(line) && !self.body.is_title(line)),
        };
        let doubtful: Vec<usize> = (0..start.position).filter(is_doubtful).collect();
        let first = &self.lines[*doubtful.first()?];
        let more = and_others(doubtful.iter().map(|&position| 1 + self.lines[position].like_it_above).sum());
        Some(format!(
            "{}: passed over {}{more}, above {}; if the header is elsewhere, give {HEADER}",
            schema.place(first.number),
            quoted(first),
            quoted(&self.lines[start.position]),
        ))
    }
}

fn quoted(line: &Line) -> String {
    let hash = if line.is_comment { "#" } else { "" };
    format!("`{hash}{}`", excerpt(&line.texts().collect::<Vec<_>>().join(", ")))
}
