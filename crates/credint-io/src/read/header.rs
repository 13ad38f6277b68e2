//! Finding a table's separator and header among its first lines.
//!
//! Under each separator, every line above the first row of numbers is a candidate unless a rule speaks against it.
//! The candidate with the highest [`Score`] wins.

use credint::frame::words::is_missing;
use credint::names::is_same_name;

use super::number::is_value;
use super::split::{Cells, Separator, line_end};

/// In order of preference.
const SEPARATORS: [Separator; 7] = [
    Separator::Byte(b'\t'),
    Separator::Byte(b';'),
    COMMA,
    Separator::Byte(b'|'),
    Separator::Blanks(2),
    Separator::Blanks(1),
    Separator::None,
];
const COMMA: Separator = Separator::Byte(b',');
/// How many lines may stand above the header, apart from comments.
const MOST_TITLE_LINES: usize = 30;
/// The lines that are looked at. Of very long ones, it is only the first few.
const MOST_LINES: usize = 60;
const LEAST_LINES: usize = 4;
const MOST_BYTES: usize = 256 << 10;
/// Only a row's first cells are looked at, so that a wide table costs no more than a narrow one.
const CELLS_SEEN: usize = 64;

pub(super) struct Header {
    pub separator: Separator,
    /// Empty for a single column without a header.
    pub names: Vec<String>,
    /// Where the header starts, and where the data do.
    pub start: usize,
    pub end: usize,
    /// How many of the hinted names it has.
    pub matches: usize,
}

/// How good a header is. The fields count in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    matches: usize,
    fit: Fit,
    has_several_names: bool,
    leads_numbers: bool,
    is_no_comment: bool,
}

/// How many of the rows below a header have its width.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    None,
    Some,
    Most,
}

/// The header of text whose separator is not known.
pub(super) fn in_text(text: &[u8], hints: &[String]) -> Option<Header> {
    let mut best = None;
    for separator in SEPARATORS {
        Search::new(text, separator, hints, false).improve(&mut best);
        let unbeatable = Score {
            matches: hints.len(),
            fit: Fit::Most,
            has_several_names: true,
            leads_numbers: true,
            is_no_comment: false,
        };
        if best.as_ref().is_some_and(|(score, _)| *score >= unbeatable) {
            break;
        }
    }
    best.map(|(_, header)| header)
}

/// The header of a sheet, whose rows stop at their last filled cell.
pub(super) fn in_sheet(text: &[u8], hints: &[String]) -> Option<Header> {
    let mut best = None;
    Search::new(text, COMMA, hints, true).improve(&mut best);
    best.map(|(_, header)| header)
}

/// The header of text that is known to start with one.
pub(super) fn on_first_line(text: &[u8]) -> Option<Header> {
    let end = line_end(text, 0);
    let search = Search::new(&text[..end], COMMA, &[], false);
    Some(Header { separator: COMMA, names: search.names(search.lines.last()?), start: 0, end, matches: 0 })
}

struct Line {
    /// After any `#`.
    start: usize,
    end: usize,
    cells: usize,
    filled: usize,
    /// Among the cells seen: the numbers or outcomes, and the words.
    values: usize,
    words: usize,
    is_quoted: bool,
    is_comment: bool,
}

impl Line {
    /// None if it is blank or misquoted. The second value is where the next line starts.
    fn read(text: &[u8], at: usize, separator: Separator, cells: &mut Cells) -> (Option<Self>, usize) {
        let is_comment = text[at] == b'#';
        let start = at + usize::from(is_comment);
        let limit = if is_comment { line_end(text, at) } else { text.len() };
        let Ok(end) = cells.split(&text[..limit], start, separator) else {
            return (None, line_end(text, at));
        };
        let filled = cells.filled(text);
        let is_only_separators = || text[start..end].iter().all(|byte| b",;\t \r\n".contains(byte));
        if filled == 0 || (separator == Separator::None && is_only_separators()) {
            return (None, end);
        }
        let seen =
            || (0..cells.len().min(CELLS_SEEN)).map(|i| cells.get(text, i)).filter(|cell| !is_missing(cell));
        let values = seen().filter(|cell| is_value(cell)).count();
        let words = seen().count() - values;
        let is_quoted = cells.starts_quoted;
        (Some(Self { start, end, cells: cells.len(), filled, values, words, is_quoted, is_comment }), end)
    }
}

/// The first lines under one separator.
struct Search<'a> {
    text: &'a [u8],
    separator: Separator,
    hints: &'a [String],
    is_ragged: bool,
    /// The records, after the last comment above them, which may be the header.
    lines: Vec<Line>,
}

/// A line as a possible header.
struct Candidate<'a> {
    line: &'a Line,
    above: Option<&'a Line>,
    below: &'a [Line],
    names: Vec<String>,
    matches: usize,
}

impl<'a> Search<'a> {
    fn new(text: &'a [u8], separator: Separator, hints: &'a [String], is_ragged: bool) -> Self {
        let mut lines: Vec<Line> = Vec::new();
        let mut cells = Cells::default();
        let mut at = 0;
        let has_room = |lines: &[Line], at| lines.len() < LEAST_LINES || at < lines[1].start + MOST_BYTES;
        while at < text.len() && lines.len() < MOST_LINES && has_room(&lines, at) {
            let (line, next) = Line::read(text, at, separator, &mut cells);
            at = next;
            match line {
                Some(line) if !line.is_comment => lines.push(line),
                Some(comment) if lines.iter().all(|line| line.is_comment) => lines = vec![comment],
                _ => {}
            }
        }
        Self { text, separator, hints, is_ragged, lines }
    }

    /// Replaces `best` with each header that scores higher.
    fn improve(&self, best: &mut Option<(Score, Header)>) {
        let mut offer = |score: Score, header: Header| {
            if best.as_ref().is_none_or(|(best, _)| score > *best) {
                *best = Some((score, header));
            }
        };
        for position in 0..self.lines.len().min(MOST_TITLE_LINES) {
            let candidate = self.candidate(position);
            let is_data = self.is_data(&candidate);
            if is_data && !candidate.line.is_comment {
                if let Some((score, header)) = self.without_header(position) {
                    offer(score, header);
                }
                return;
            } else if !is_data && self.can_be_header(&candidate) {
                let (score, header) = self.scored(candidate);
                offer(score, header);
            }
        }
    }

    fn may_have_one_column(&self) -> bool {
        self.separator == Separator::None || self.is_ragged
    }

    fn names(&self, line: &Line) -> Vec<String> {
        let text = &self.text[..line.end];
        let mut cells = Cells::default();
        let count = if cells.split(text, line.start, self.separator).is_ok() { line.filled } else { 0 };
        let name =
            |i| String::from_utf8_lossy(cells.get(text, i)).split_whitespace().collect::<Vec<_>>().join(" ");
        (0..count).map(name).collect()
    }

    fn candidate(&self, position: usize) -> Candidate<'_> {
        let line = &self.lines[position];
        let names = self.names(line);
        let matches =
            self.hints.iter().filter(|hint| names.iter().any(|name| is_same_name(name, hint))).count();
        let above = self.lines[..position].last().filter(|above| !above.is_comment);
        Candidate { line, above, below: &self.lines[position + 1..], names, matches }
    }

    /// Whether a line has only numbers and outcomes, and nothing marks them as names.
    fn is_data(&self, Candidate { line, below, names, matches, .. }: &Candidate<'_>) -> bool {
        // One letter such as y or n is an outcome in a row, and a name above rows of numbers.
        let is_letter =
            |name: &String| name.len() == 1 && name != "." && !name.as_bytes()[0].is_ascii_digit();
        let are_letters_above_numbers = names.iter().all(is_letter)
            && below.iter().all(|row| !self.text[row.start].is_ascii_alphabetic());
        let is_alone_quoted =
            line.is_quoted && line.filled > 1 && below.first().is_some_and(|next| !next.is_quoted);
        line.words == 0 && *matches == 0 && !are_letters_above_numbers && !is_alone_quoted
    }

    fn can_be_header(&self, candidate: &Candidate<'_>) -> bool {
        let is_wide_enough = candidate.line.filled > 1 || self.may_have_one_column();
        let is_doubtful =
            is_mere_comment(candidate) || is_row_of_a_table(candidate) || self.is_bad_cell(candidate);
        is_wide_enough && (candidate.matches > 0 || !is_doubtful)
    }

    /// In one column, a word just under a word is a bad cell under its header, unless that one looks like a title.
    fn is_bad_cell(&self, Candidate { line, above, .. }: &Candidate<'_>) -> bool {
        let is_one_word_just_above =
            |above: &Line| above.end == line.start && !self.text[above.start..above.end].contains(&b' ');
        line.filled == 1 && above.is_some_and(is_one_word_just_above)
    }

    /// R writes row names under a header that has no cell for them.
    fn has_row_names(&self, Candidate { line, below, .. }: &Candidate<'_>) -> bool {
        // With commas, a cell too many is more often a decimal comma, so only quoted row names count.
        let is_like_r = line.is_quoted && (self.separator != COMMA || below.iter().all(|row| row.is_quoted));
        let is_one_short = !below.is_empty() && below.iter().all(|row| row.filled == line.filled + 1);
        is_like_r && is_one_short && !self.may_have_one_column()
    }

    fn scored(&self, mut candidate: Candidate<'_>) -> (Score, Header) {
        if self.has_row_names(&candidate) {
            candidate.names.insert(0, String::new());
        }
        let Candidate { line, below, names, matches, .. } = candidate;
        let score = Score {
            matches,
            fit: self.fit(below, names.len()),
            has_several_names: names.len() > 1,
            leads_numbers: below.first().is_some_and(|next| next.values > 0),
            is_no_comment: !line.is_comment,
        };
        (score, Header { separator: self.separator, names, start: line.start, end: line.end, matches })
    }

    /// A single column that starts at this line with its first number.
    fn without_header(&self, position: usize) -> Option<(Score, Header)> {
        let (above, rows) = self.lines.split_at(position);
        let is_possible =
            self.may_have_one_column() && rows[0].filled == 1 && above.iter().all(|line| line.is_comment);
        let fit = self.fit(rows, 1);
        let score =
            Score { matches: 0, fit, has_several_names: false, leads_numbers: true, is_no_comment: true };
        let start = rows[0].start;
        is_possible.then_some((
            score,
            Header { separator: self.separator, names: Vec::new(), start, end: start, matches: 0 },
        ))
    }

    fn fit(&self, rows: &[Line], width: usize) -> Fit {
        let fits = |row: &&Line| match self.separator {
            Separator::None => {
                let has_separator = self.text[row.start..row.end].iter().any(|byte| b",;\t|".contains(byte));
                row.words == 0 || row.is_quoted || !has_separator
            }
            _ => row.filled <= width && (row.cells >= width || self.is_ragged),
        };
        // Three in four leave room for notes under the table.
        match rows.iter().filter(fits).count() {
            fitting if 4 * fitting >= 3 * rows.len() => Fit::Most,
            0 => Fit::None,
            _ => Fit::Some,
        }
    }
}

/// A comment is a header only where it has several names, right above numbers.
fn is_mere_comment(Candidate { line, below, .. }: &Candidate<'_>) -> bool {
    line.is_comment && !(line.filled > 1 && below.first().is_some_and(|next| next.words == 0))
}

/// A line with a number, under another of its width, is a row of the table that the other heads.
fn is_row_of_a_table(Candidate { line, above, names, .. }: &Candidate<'_>) -> bool {
    let is_number = |name: &String| {
        name.starts_with(|c: char| c.is_ascii_digit() || c == '-') && is_value(name.as_bytes())
    };
    above.is_some_and(|above| above.filled == line.filled) && names.iter().take(CELLS_SEEN).any(is_number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_finds_its_header() {
        let cases: [(&str, &str, &[&str]); 9] = [
            ("a title", "Sales, 2026\n\nshop;k;n\na;1;2\nb;3;4\n", &["shop", "k", "n"]),
            ("aligned columns", "sale price   n\n1.5   2\n2.5   3\n", &["sale price", "n"]),
            ("a comment above numbers", "# made by hand\n# a b\n1 2\n3 4\n", &["a", "b"]),
            ("a mere comment", "# a,b\nc,d\n1,2\n", &["c", "d"]),
            ("letters above numbers", "y,n\n1,2\n3,4\n", &["y", "n"]),
            ("quoted numbers", "\"1\",\"2\"\n5,6\n7,8\n", &["1", "2"]),
            ("R's row names", "\"a\" \"b\"\n\"1\" 5 6\n\"2\" 7 8\n", &["", "a", "b"]),
            ("a bad first cell", "weight\nheavy\n1\n2\n", &["weight"]),
            ("one bare column", "1.5\n2.5\n", &[]),
        ];
        for (rule, text, names) in cases {
            assert_eq!(in_text(text.as_bytes(), &[]).unwrap().names, names, "{rule}");
        }
    }
}
