//! Finding a text's separator, along with its header.
//!
//! Each separator is tried. The one with the highest [`Rank`] wins, and a text that none of them splits into a table
//! has one column.

use credint::Warning;
use credint::frame::{RowUnit, Schema};
use credint::text::excerpt;

use super::dialect::Dialect;
use super::head::Head;
use super::row_names::{self, RowNames};
use crate::read::header::{self, Body, Line, Role, Search, Start};
use crate::read::number;
use crate::read::options::{DecimalMark, Header, Options, Separator};
use crate::read::remarks::said;
use crate::read::setting::{HEADER, SEPARATOR};
use crate::read::shape::Shape;

const COMMA: Separator = Separator::Byte(b',');
/// In order of preference.
const SEPARATORS: [Separator; 6] = [
    Separator::Byte(b'\t'),
    Separator::Byte(b';'),
    COMMA,
    Separator::Byte(b'|'),
    Separator::Blanks(2),
    Separator::Blanks(1),
];

pub(super) struct Layout {
    pub schema: Schema,
    pub dialect: Dialect,
    /// Where in the text the table starts, and where its rows do.
    pub start: usize,
    pub rows_start: usize,
}

/// How well a separator splits a text. The fields count in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    most_rows_fit: bool,
    header_is_proved: bool,
    /// With a proved header, the columns of values. Aligned columns may be only one blank apart.
    value_columns: u32,
    /// With no proved header, no line is passed over. One that is not split would look like a title.
    starts_at_top: bool,
}

/// A text as one separator splits it.
struct Trial<'a> {
    head: Head<'a>,
    body: Body,
    start: Start,
    row_names: Option<RowNames>,
    options: &'a Options,
}

/// The layout of `text`, which starts on line `first_line`. None if it has nothing but comments.
pub(super) fn find(text: &[u8], first_line: u64, name: &str, options: &Options) -> Option<Layout> {
    let trial = |separator| Trial::new(text, first_line, separator, options);
    if let Some(given) = options.separator {
        return Some(trial(given)?.into_layout(name));
    }
    let mut best: Option<(Rank, Trial<'_>)> = None;
    for trial in SEPARATORS.into_iter().filter_map(trial) {
        if let Some(rank) = trial.rank().filter(|rank| best.as_ref().is_none_or(|(best, _)| rank > best)) {
            let is_settled = rank.most_rows_fit
                && rank.header_is_proved
                && matches!(trial.head.separator, Separator::Byte(_));
            best = Some((rank, trial));
            if is_settled {
                break;
            }
        }
    }
    Some(best.map(|(_, trial)| trial).or_else(|| trial(Separator::None))?.into_layout(name))
}

impl<'a> Trial<'a> {
    fn new(text: &'a [u8], first_line: u64, separator: Separator, options: &'a Options) -> Option<Self> {
        let mut head = Head::new(text, first_line, separator, matches!(options.header, Some(Header::At(_))));
        let row_names =
            (options.header != Some(Header::None)).then(|| row_names::complete_header(&mut head)).flatten();
        let body = Body::new(&head.lines, head.usual_width());
        let start = Search { lines: &head.lines, body: &body, given: options.header }.start()?;
        let row_names = row_names.filter(|names| names.header == start.position);
        Some(Self { head, body, start, row_names, options })
    }

    fn first(&self) -> &Line {
        &self.head.lines[self.start.position]
    }

    fn has_header(&self) -> bool {
        self.start.role != Role::Row
    }

    /// The positions of the rows.
    fn rows(&self) -> std::ops::Range<usize> {
        self.start.position + usize::from(self.has_header())..self.head.lines.len()
    }

    fn starts_at_top(&self) -> bool {
        self.head.lines[..self.start.position].iter().all(|line| line.is_comment)
    }

    /// None if the separator does not make a table of the text.
    fn rank(&self) -> Option<Rank> {
        let rows = &self.head.lines[self.rows()];
        let is_split = |line: &Line| line.width > 1 && self.body.fits(line);
        let fitting = rows.iter().filter(|row| is_split(row)).count();
        // Three in four leave room for notes under the table.
        let most_rows_fit = 4 * fitting >= 3 * rows.len();
        let header_is_proved = self.start.role == Role::ProvedHeader && is_split(self.first());
        let has_plain_header = header_is_proved || (self.has_header() && self.starts_at_top());
        let is_table = most_rows_fit || (fitting > 0 && has_plain_header);
        // Words have spaces between them in any text.
        let is_prose =
            self.head.separator == Separator::Blanks(1) && !self.first().is_quoted && self.is_prose();
        let is_possible = is_table && self.first().width > 1 && !is_prose && !self.is_one_column_of_numbers();
        let value_columns = if header_is_proved { self.body.values.count() } else { 0 };
        let starts_at_top = !header_is_proved && self.starts_at_top();
        is_possible.then_some(Rank { most_rows_fit, header_is_proved, value_columns, starts_at_top })
    }

    /// Whether there are no values, or they stand beside words under no names, as in `10 mg`.
    fn is_prose(&self) -> bool {
        self.body.values.is_empty()
            || (self.start.role != Role::ProvedHeader && self.first().has_word() && !self.starts_at_top())
    }

    /// Whether each whole row is one number, such as `8,12` or `1 234`, under no header that splits as they do.
    fn rows_could_be_numbers(&self) -> bool {
        let is_number = |position| number::is_number(self.head.text_of(position));
        (!self.has_header() || self.first().shapes().all(|shape| shape == Shape::Number))
            && !self.rows().is_empty()
            && self.rows().all(is_number)
    }

    /// Such rows are numbers if a name stands above them, or one of them is not split, or splits into `1` and `05`.
    fn is_one_column_of_numbers(&self) -> bool {
        let is_padded = |text: &str| text.len() > 1 && text.starts_with('0') && !text.contains('.');
        let is_no_row = |row: &Line| !self.body.fits(row) || row.texts().skip(1).any(is_padded);
        let is_said = self.head.separator == COMMA && self.options.decimal == Some(DecimalMark::Comma);
        self.rows_could_be_numbers()
            && (is_said || !self.starts_at_top() || self.head.lines[self.rows()].iter().any(is_no_row))
    }

    fn into_layout(self, name: &str) -> Layout {
        let span = self.head.spans[self.start.position].clone();
        let fields = if self.has_header() {
            self.names()
        } else {
            let rows = self.head.lines[self.rows()].iter().filter(|row| self.body.fits(row));
            header::numbered(rows.map(|row| row.reach).max().unwrap_or(self.first().reach))
        };
        let dialect = Dialect {
            separator: self.head.separator,
            width: fields.len(),
            padded_width: if self.has_header() { self.first().width } else { fields.len() },
            values: self.body.values,
        };
        let mut schema = Schema::new(name, fields, RowUnit::Line);
        schema.warnings = self.warnings(&schema);
        let rows_start = if self.has_header() { span.end } else { span.start };
        Layout { schema, dialect, start: span.start, rows_start }
    }

    fn names(&self) -> Vec<String> {
        let cells = self.head.all_cells(self.start.position);
        let mut names: Vec<String> = cells.iter().map(|cell| header::name(cell)).collect();
        // In `# visits,# sales` it starts no comment.
        if self.first().is_comment && names.iter().any(|name| name.starts_with('#')) {
            let gap = if self.head.text_of(self.start.position).starts_with(b"# ") { " " } else { "" };
            names[0] = format!("#{gap}{}", names[0]);
        }
        if self.row_names.is_some() {
            names.insert(0, String::new());
        }
        names
    }

    fn warnings(&self, schema: &Schema) -> Vec<Warning> {
        let search = Search { lines: &self.head.lines, body: &self.body, given: self.options.header };
        let mut warnings = search.warnings(self.start, schema);
        let place = schema.place(self.first().number);
        if self.row_names.is_some_and(|names| !names.are_proved) {
            warnings.push(said(format!(
                "{place}: the header is one name short, so the first column is taken for row names, as R writes them"
            )));
        }
        let is_given = self.options.header.is_some() || self.options.separator.is_some();
        if schema.fields.len() > 1 && !is_given && self.rows_could_be_numbers() {
            let row = excerpt(&String::from_utf8_lossy(self.head.text_of(self.rows().start)));
            warnings.push(said(format!(
                "{place}: read `{row}` as {} columns, which {HEADER} none confirms; \
                 if it is one number with a decimal comma or thousands, give {SEPARATOR} none",
                schema.fields.len()
            )));
        }
        warnings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_finds_its_header_and_says_what_is_not_certain() {
        const CERTAIN: &str = "";
        let cases = [
            ("a title", "Sales, 2026\n\nshop;k;n\na;1;2\nb;3;4\n", "shop|k|n", CERTAIN),
            ("a padded title", "Sales,,\nshop,k,n\na,1,2\n", "shop|k|n", CERTAIN),
            ("a title that fits", "Sales, by shop\n\nshop,k\na,1\nb,3\n", "shop|k", "passed over"),
            ("details", "Report,Sales\nYear,2026\n\nshop,k\na,1\nb,3\nc,4\n", "shop|k", "passed over"),
            ("two rows of names", ",Q1,Q1\nshop,k,n\na,1,2\nb,3,4\n", "shop|k|n", "passed over"),
            ("aligned columns", "sale price   n\n1.5   2\n2.5   3\n", "sale price|n", CERTAIN),
            ("a comment above numbers", "# made by hand\n# a b\n1 2\n3 4\n", "a|b", CERTAIN),
            ("a mere comment", "# a,b\nc,d\n1,2\n", "c|d", CERTAIN),
            ("names with a hash", "# visits,# sales\n5,2\n6,1\n", "# visits|# sales", CERTAIN),
            ("letters above numbers", "y,n\n1,2\n3,4\n", "y|n", CERTAIN),
            ("a letter above other outcomes", "y\nTRUE\nFALSE\n", "y", CERTAIN),
            ("a letter among its kind", "y\nn\ny\n", "v1", "for a value"),
            ("quoted numbers", "\"1\",\"2\"\n5,6\n7,8\n", "1|2", "for the header"),
            ("pandas' numbers", "0,1,2\n0.5,1.5,2.5\n0.1,0.2,0.3\n", "0|1|2", "for the header"),
            ("a series", "0\n105\n104\n", "v1", "for a value"),
            ("zeros and ones", "0\n1\n1\n", "v1", CERTAIN),
            ("years as names", "shop,2025,2026\na,1,2\nb,3,4\n", "shop|2025|2026", "for the header"),
            ("R's row names", "\"a\" \"b\"\n\"1\" 5 6\n\"2\" 7 8\n", "|a|b", CERTAIN),
            ("R's bare row names", "k n\n1 5 6\n2 7 8\n", "|k|n", "row names"),
            ("R's empty last column", "\"y\" \"note\"\n\"1\" 5 \"\"\n\"2\" 7 \"\"\n", "|y|note", CERTAIN),
            ("columns one blank apart", "id grp   y\n 1   A 2.5\n 2   B 3.5\n", "id|grp|y", CERTAIN),
            ("a title above a comment", "Results\n# sold,n\n3,10\n4,12\n", "sold|n", CERTAIN),
            ("a repeated header", "g,k,n\nA,3,10\ng,k,n\nB,4,12\ng,k,n\nC,4,12\n", "g|k|n", CERTAIN),
            ("a censored first value", "<0.5\n1\n2\n", "<0.5", "for the header"),
            ("rows like comments", "#red\n#blue\npink\ngrey\npink\n", "v1", "and 1 other"),
            ("words as row names", "k\tn\nAsh\t5\t6\nElm\t7\t8\n", "|k|n", "row names"),
            ("a bad first cell", "Lead level\n<0.5\n1\n2\n", "Lead level", CERTAIN),
            ("a title of one column", "Weights at birth\nkg\n3.1\n2.9\n3\n", "kg", "passed over"),
            ("a title of words", "Survey of May\n\nanswer\ngood\nbad\ngood\n", "answer", "passed over"),
            ("answers with spaces", "answer\nnot sure\nvery good\nyes\nno\nyes\n", "answer", CERTAIN),
            ("labels with spaces", "Home city\nNew York\nSan Diego\n", "Home city", CERTAIN),
            ("amounts with units", "dose\n10 mg\n20 mg\n", "dose", CERTAIN),
            ("a first word that recurs", "red\nblue\nred\n", "v1", CERTAIN),
            ("separators in a cell", "name,tags\nx,a;b\ny,c;d\n", "name|tags", CERTAIN),
            ("one bare column", "1.5\n2.5\n", "v1", CERTAIN),
            ("a bare column after a gap", "NA\n1.5\n2.5\n", "v1", CERTAIN),
            ("bare columns", "1.5 2\n2.5 3\n", "v1|v2", CERTAIN),
            ("pairs", "8,12\n7,15\n", "v1|v2", "2 columns"),
            ("decimals that start with 0", "8,12\n7,05\n", "v1", CERTAIN),
            ("decimals under a name", "kg\n71,5\n80,25\n", "kg", CERTAIN),
        ];
        let mut wrong = Vec::new();
        for (rule, text, names, warning) in cases {
            let schema = find(text.as_bytes(), 1, "t", &Options::default()).unwrap().schema;
            let said: String = schema.warnings.iter().map(Warning::to_string).collect();
            if schema.fields.join("|") != names
                || !said.contains(warning)
                || said.is_empty() != warning.is_empty()
            {
                wrong.push(format!("{rule}: {:?} {said}", schema.fields));
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}
