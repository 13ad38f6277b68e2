//! Finding a table's separator and header among its first lines.

use super::number::{is_missing, is_value};
use super::records::{Cells, Separator, line_end};

/// In order of preference.
pub const SEPARATORS: [Separator; 7] = [
    Separator::Byte(b'\t'),
    Separator::Byte(b';'),
    Separator::Byte(b','),
    Separator::Byte(b'|'),
    Separator::Blanks(2),
    Separator::Blanks(1),
    Separator::None,
];
/// How many lines may stand above the header, apart from comments.
const MOST_TITLE_LINES: usize = 30;
const MOST_ROWS: usize = 60;
/// Only a row's first cells are looked at, so that a wide table costs no more than a narrow one.
const CELLS_SEEN: usize = 64;

pub struct Header {
    pub separator: Separator,
    /// Empty for a single column without a header.
    pub names: Vec<String>,
    /// Where the header starts, and where the data do.
    pub start: usize,
    pub end: usize,
    /// How many of the wanted names it has.
    pub matches: usize,
}

/// Whether two names are the same but for letter case, spaces, hyphens and underscores.
pub fn same_name(a: &str, b: &str) -> bool {
    fn folded(name: &str) -> impl Iterator<Item = char> {
        let words =
            name.split(|c: char| c.is_whitespace() || c == '_' || c == '-').filter(|word| !word.is_empty());
        words.flat_map(|word| word.chars().flat_map(char::to_lowercase).chain([' ']))
    }
    folded(a).eq(folded(b)) && a.ends_with("__") == b.ends_with("__")
}

struct Line {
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

/// The records of `text`, with the last comment before the first of them, which may be the header.
fn lines(text: &[u8], separator: Separator) -> Vec<Line> {
    let (mut lines, mut cells, mut at) = (Vec::<Line>::new(), Cells::default(), 0);
    while at < text.len() && lines.len() < MOST_ROWS && (lines.len() < 4 || at < lines[1].start + (256 << 10))
    {
        let is_comment = text[at] == b'#';
        let start = at + usize::from(is_comment);
        let limit = if is_comment { line_end(text, at) } else { text.len() };
        let Ok(end) = cells.split(&text[..limit], start, separator) else {
            at = line_end(text, at);
            continue;
        };
        at = end;
        let seen =
            || (0..cells.len().min(CELLS_SEEN)).map(|i| cells.get(text, i)).filter(|cell| !is_missing(cell));
        let filled = cells.filled(text);
        let is_blank = filled == 0
            || (separator == Separator::None
                && text[start..end].iter().all(|byte| b",;\t \r\n".contains(byte)));
        if is_blank || (is_comment && lines.iter().any(|line| !line.is_comment)) {
            continue;
        }
        lines.pop_if(|last| last.is_comment && is_comment);
        let values = seen().filter(|cell| is_value(cell)).count();
        lines.push(Line {
            start,
            end,
            cells: cells.len(),
            filled,
            values,
            words: seen().count() - values,
            is_quoted: cells.starts_quoted,
            is_comment,
        });
    }
    lines
}

/// The header that has the most `wanted` names, then that best fits the rows below it.
///
/// `is_ragged` says that rows may stop at their last filled cell, as a sheet's do.
pub fn find(text: &[u8], separators: &[Separator], wanted: &[String], is_ragged: bool) -> Option<Header> {
    let mut best: Option<([usize; 5], Header)> = None;
    for &separator in separators {
        let lines = lines(text, separator);
        let is_single = separator == Separator::None || is_ragged;
        for (i, line) in lines.iter().enumerate().take(MOST_TITLE_LINES) {
            let below = &lines[i + 1..];
            let mut names = names_of(text, line, separator);
            let matches =
                wanted.iter().filter(|wanted| names.iter().any(|name| same_name(name, wanted))).count();
            // One letter such as y or n is an outcome in a row, and a name above rows of numbers.
            let is_named = line.words > 0
                || names
                    .iter()
                    .all(|name| name.len() == 1 && name != "." && !name.as_bytes()[0].is_ascii_digit())
                    && below.iter().all(|row| !text[row.start].is_ascii_alphabetic());
            let is_data = !is_named
                && matches == 0
                && !(line.is_quoted && line.filled > 1 && below.first().is_some_and(|next| !next.is_quoted));
            if is_data && !line.is_comment {
                if is_single && line.filled == 1 && lines[..i].iter().all(|above| above.is_comment) {
                    let header = Header {
                        separator,
                        names: Vec::new(),
                        start: line.start,
                        end: line.start,
                        matches: 0,
                    };
                    let rank = [0, fit(text, &lines[i..], separator, 1, is_ragged), 0, 1, 1];
                    best = best.filter(|(best, _)| *best >= rank).or(Some((rank, header)));
                }
                break;
            }
            let has_numbers = names
                .iter()
                .take(CELLS_SEEN)
                .filter(|name| {
                    name.starts_with(|c: char| c.is_ascii_digit() || c == '-') && is_value(name.as_bytes())
                })
                .count();
            let is_possible = (line.filled > 1 || is_single)
                && (matches > 0
                    || !line.is_comment
                    || (line.filled > 1 && below.first().is_some_and(|next| next.words == 0)));
            if is_data
                || !is_possible
                || (matches == 0
                    && i > 0
                    && has_numbers > 0
                    && !lines[i - 1].is_comment
                    && lines[i - 1].filled == line.filled)
            {
                continue;
            }
            // R writes row names under a header that has no cell for them.
            let has_row_names = separator != Separator::Byte(b',')
                || (line.is_quoted && below.iter().all(|row| row.is_quoted));
            if has_row_names
                && !is_single
                && line.is_quoted
                && !below.is_empty()
                && below.iter().all(|row| row.filled == line.filled + 1)
            {
                names.insert(0, String::new());
            }
            // In one column, a word above a word is a header above a bad cell, unless it looks like a title.
            let follows_word = line.filled == 1
                && matches == 0
                && i > 0
                && lines[i - 1].end == line.start
                && !lines[i - 1].is_comment;
            if follows_word && !text[lines[i - 1].start..line.start].contains(&b' ') {
                continue;
            }
            let leads_numbers = below.first().is_some_and(|next| next.values > 0);
            let rank = [
                matches,
                fit(text, below, separator, names.len(), is_ragged),
                usize::from(names.len() > 1),
                usize::from(leads_numbers),
                usize::from(!line.is_comment),
            ];
            if best.as_ref().is_none_or(|(best, _)| rank > *best) {
                best = Some((rank, Header { separator, names, start: line.start, end: line.end, matches }));
            }
        }
        if best.as_ref().is_some_and(|(rank, _)| rank[..4] == [wanted.len(), 2, 1, 1]) {
            break;
        }
    }
    best.map(|(_, header)| header)
}

fn names_of(text: &[u8], line: &Line, separator: Separator) -> Vec<String> {
    let (mut cells, text) = (Cells::default(), &text[..line.end]);
    let count = if cells.split(text, line.start, separator).is_ok() { line.filled } else { 0 };
    (0..count)
        .map(|i| String::from_utf8_lossy(cells.get(text, i)).split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

/// 2 if most rows have this width, 1 if some do, and 0 if none does.
fn fit(text: &[u8], rows: &[Line], separator: Separator, width: usize, is_ragged: bool) -> usize {
    let fits = |row: &&Line| match separator {
        Separator::None => {
            row.words == 0
                || row.is_quoted
                || !text[row.start..row.end].iter().any(|byte| b",;\t|".contains(byte))
        }
        _ => row.filled <= width && (row.cells >= width || is_ragged),
    };
    match rows.iter().filter(fits).count() {
        fitting if 4 * fitting >= 3 * rows.len() => 2,
        fitting => fitting.min(1),
    }
}

/// The header of text that is known to start with one.
pub fn first_line(text: &[u8]) -> Option<Header> {
    let (separator, end) = (Separator::Byte(b','), line_end(text, 0));
    let line = lines(&text[..end], separator).pop()?;
    Some(Header { separator, names: names_of(text, &line, separator), start: 0, end, matches: 0 })
}
