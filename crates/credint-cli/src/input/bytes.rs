//! Opening a file, and turning its bytes into UTF-8.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::error::{Error, Result};
use crate::progress::{Progress, Tracked};

const HEAD: usize = 64 << 10;

pub type Stream = Box<dyn Read + Send>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    Workbook,
    Parquet,
    NetCdf,
}

/// A file whose first bytes have been read, after any gzip.
pub struct Opened {
    pub name: String,
    pub kind: Kind,
    /// The size, if it is a plain file.
    pub size: Option<u64>,
    head: Vec<u8>,
    rest: Stream,
    plain: Option<File>,
}

pub fn unreadable(name: &str, error: impl std::fmt::Display) -> Error {
    Error::input(format!("cannot read {name}: {error}"))
}

impl Opened {
    /// `-` is standard input. `beside_output` says that results are printed while it is read.
    pub fn new(path: &Path, beside_output: bool) -> Result<Self> {
        let name = if path == Path::new("-") { "standard input".into() } else { path.display().to_string() };
        Self::open(path, &name, beside_output).map_err(|error| unreadable(&name, error))
    }

    fn open(path: &Path, name: &str, beside_output: bool) -> io::Result<Self> {
        let (stream, mut plain): (Stream, _) = if path == Path::new("-") {
            (Box::new(io::stdin()), None)
        } else {
            let file = File::open(path)?;
            let plain = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
            (Box::new(file), plain)
        };
        let size = |plain: &Option<File>| {
            plain.as_ref().and_then(|file| file.metadata().ok()).map(|metadata| metadata.len())
        };
        let mut rest: Stream = Box::new(Tracked(stream, Progress::new(name, size(&plain), beside_output)));
        let mut head = read_head(&mut rest)?;
        if head.starts_with(&[0x1f, 0x8b]) {
            rest =
                Box::new(MultiGzDecoder::new(BufReader::with_capacity(HEAD, Cursor::new(head).chain(rest))));
            (head, plain) = (read_head(&mut rest)?, None);
        }
        let kind = match head[..] {
            [b'P', b'K', 3, 4, ..] => Kind::Workbook,
            [b'P', b'A', b'R', b'1', 0x15, ..] => Kind::Parquet,
            [0x89, b'H', b'D', b'F', ..] => Kind::NetCdf,
            [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                return Err(io::Error::other("it is an old or encrypted Excel file; save it as xlsx or CSV"));
            }
            [b'C', b'D', b'F', 1 | 2 | 5, ..] => {
                return Err(io::Error::other("it is classic NetCDF; save it as NetCDF-4, as ArviZ does"));
            }
            _ => Kind::Text,
        };
        Ok(Self { name: name.into(), kind, size: size(&plain), head, rest, plain })
    }

    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// The text as UTF-8. A byte-order mark wins, then `encoding`, then the detector's guess.
    pub fn into_text(self, encoding: Option<&str>) -> Result<Stream> {
        let encoding = match encoding {
            Some(label) => Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                Error::input(format!("unknown encoding `{label}`; try utf-8, utf-16le or windows-1252"))
            })?,
            None => {
                let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
                detector.feed(&self.head, self.head.len() < HEAD);
                detector.guess(None, Utf8Detection::Allow)
            }
        };
        let bytes = Cursor::new(self.head).chain(self.rest);
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding))
            .bom_override(true)
            .strip_bom(true)
            .build_with_buffer(bytes, vec![0; HEAD]);
        Ok(Box::new(decoder.map_err(|error| unreadable(&self.name, error))?))
    }

    /// The bytes in a file that can be read in any order: a temporary one, if they came through a pipe or gzip.
    pub fn into_file(self) -> Result<File> {
        let spool = || {
            let mut file = tempfile::tempfile()?;
            io::copy(&mut Cursor::new(self.head).chain(self.rest), &mut file).map(|_| file)
        };
        let file = self.plain.map_or_else(spool, Ok).and_then(|mut file| file.rewind().map(|()| file));
        file.map_err(|error| unreadable(&self.name, error))
    }
}

fn read_head(stream: &mut Stream) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD);
    stream.take(HEAD as u64).read_to_end(&mut head).map(|_| head)
}

/// Runs a library's reader of a binary format, which may panic on a corrupt file.
pub fn guarded<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    thread_local!(static IS_GUARDED: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    static QUIET: std::sync::Once = std::sync::Once::new();
    QUIET.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                usual(panic);
            }
        }));
    });
    IS_GUARDED.set(true);
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read));
    IS_GUARDED.set(false);
    outcome.unwrap_or_else(|_| Err("the file is corrupt".into()))
}
