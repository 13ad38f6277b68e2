//! Telling a file's kind from its first bytes.

use memchr::memmem;
use serde_json::Value;

/// The kinds that are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    Workbook,
    Parquet,
    NetCdf,
}

const AS_TABLE: &str = "save the table as CSV or Parquet";
const UNPACK: &str = "unpack it first; only gzip is read as it is";
const FROM_R: &str = "load it in R, and save the table with write.csv";
const FROM_NUMPY: &str = "load it in Python, and save the array with numpy.savetxt";

/// The first bytes of files that are not read, what such a file is, and the way out.
const SIGNATURES: [(&[u8], &str, &str); 23] = [
    (b"\x93NUMPY", "a NumPy npy file", FROM_NUMPY),
    (b"ARROW1\0", "an Arrow or Feather file", AS_TABLE),
    (b"SQLite format 3\0", "an SQLite database", AS_TABLE),
    (b"\x80\x04\x95", "a Python pickle", AS_TABLE),
    (b"\x80\x05\x95", "a Python pickle", AS_TABLE),
    (b"X\n\0\0\0", "an R rds file", FROM_R),
    (b"RDX2\n", "an R RData file", FROM_R),
    (b"RDX3\n", "an R RData file", FROM_R),
    (b"MATLAB 5.0 MAT", "a MATLAB file", AS_TABLE),
    (b"MATLAB 7.3 MAT", "a MATLAB file", AS_TABLE),
    (b"$FL2@(#)", "an SPSS file", AS_TABLE),
    (b"$FL3@(#)", "an SPSS file", AS_TABLE),
    (b"<stata_dta>", "a Stata file", AS_TABLE),
    (b"%PDF-", "a PDF", AS_TABLE),
    (b"\x89PNG", "a PNG image", AS_TABLE),
    (b"\xff\xd8\xff", "a JPEG image", AS_TABLE),
    (b"CDF\x01", "classic NetCDF", "save it as NetCDF-4, as ArviZ does"),
    (b"CDF\x02", "classic NetCDF", "save it as NetCDF-4, as ArviZ does"),
    (b"CDF\x05", "classic NetCDF", "save it as NetCDF-4, as ArviZ does"),
    (b"BZh91AY&SY", "compressed with bzip2", UNPACK),
    (b"\xfd7zXZ\0", "compressed with xz", UNPACK),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd", UNPACK),
    (b"7z\xbc\xaf\x27\x1c", "a 7z archive", UNPACK),
];

/// What follows Parquet's signature. A text may start with `PAR1` too.
const THRIFT_INTEGER: u8 = 0x15;
const THRIFT_LIST: u8 = 0x19;
/// Where a tar archive has its signature, and a zip archive the name of its first member.
const TAR_SIGNATURE_AT: usize = 257;
const ZIP_NAME_AT: usize = 30;
/// A workbook's first member starts with one of these.
const WORKBOOK_MEMBERS: [&[u8]; 8] = [
    b"[Content_Types]",
    b"_rels/",
    b"docProps/",
    b"xl/",
    b"mimetype",
    b"META-INF/",
    b"content.xml",
    b"customXml/",
];

impl Kind {
    /// The error says what the file is instead, and the way out.
    pub fn of(head: &[u8]) -> Result<Self, String> {
        match (head, other_kind(head)) {
            (_, Some((what, way_out))) => Err(format!("it is {what}; {way_out}")),
            ([b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..], _) => Ok(Self::Workbook),
            ([b'P', b'A', b'R', b'1', THRIFT_INTEGER | THRIFT_LIST, ..], _) => Ok(Self::Parquet),
            ([0x89, b'H', b'D', b'F', ..], _) => Ok(Self::NetCdf),
            _ => Ok(Self::Text),
        }
    }
}

fn other_kind(head: &[u8]) -> Option<(&'static str, &'static str)> {
    if let Some(&(_, what, way_out)) = SIGNATURES.iter().find(|(signature, ..)| head.starts_with(signature)) {
        return Some((what, way_out));
    } else if head.starts_with(b"PK\x03\x04") {
        return other_zip(head);
    } else if head.get(TAR_SIGNATURE_AT..).is_some_and(|rest| rest.starts_with(b"ustar")) && head.contains(&0)
    {
        return Some(("a tar archive", UNPACK));
    }
    let text = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head).trim_ascii_start();
    let starts_with =
        |tag: &&str| text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()));
    if ["<?xml", "<!doctype", "<html", "<table"].iter().any(starts_with) {
        return Some(("HTML or XML", AS_TABLE));
    }
    is_json(text).then_some(("JSON", AS_TABLE))
}

fn other_zip(head: &[u8]) -> Option<(&'static str, &'static str)> {
    let has = |name: &[u8]| memmem::find(head, name).is_some();
    let first_name = head.get(ZIP_NAME_AT..).unwrap_or_default();
    if WORKBOOK_MEMBERS.iter().any(|member| first_name.starts_with(member)) || has(b"xl/workbook.") {
        None
    } else if has(b".npy") {
        Some(("a NumPy npz file", FROM_NUMPY))
    } else {
        Some(("a zip archive", UNPACK))
    }
}

/// Whether the text is an array or an object as far as it goes, or its first line is one.
fn is_json(text: &[u8]) -> bool {
    let parses = |text| serde_json::from_slice::<Value>(text);
    let first_line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
    matches!(text.first(), Some(b'{' | b'['))
        && (parses(text).err().is_none_or(|error| error.is_eof())
            || parses(first_line).is_ok()
            || is_keyed(text))
}

/// Python writes NaN into JSON, which does not parse. But no table starts with a key.
fn is_keyed(text: &[u8]) -> bool {
    let mut marks = text.iter().filter(|byte| !byte.is_ascii_whitespace() && **byte != b'[');
    (marks.next(), marks.next()) == (Some(&b'{'), Some(&b'"'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_alone_do_not_make_json() {
        for text in ["[ID: 123]\nGen\tLnL\n", "[1] 0.5 0.3\n", "[mm],x\n1,2\n", "{a},b\n"] {
            assert_eq!(Kind::of(text.as_bytes()), Ok(Kind::Text), "{text}");
        }
        for text in ["[1, 2]", "[[1, 2], [3", "[1]\n[2]\n", " {\n \"a\": NaN}", "[{\"a\": 1}]"] {
            assert!(Kind::of(text.as_bytes()).is_err_and(|cause| cause.contains("JSON")), "{text}");
        }
    }
}
