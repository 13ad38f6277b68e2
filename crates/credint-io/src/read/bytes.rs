//! Opening a file, and turning its bytes into UTF-8.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use credint::{Error, ErrorKind, Exec, Meter, Result, Stage, Warning, refuse};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::kind::Kind;
use super::remarks::said;
use super::setting::ENCODING;

/// The start of a file, from which its kind and its encoding are told.
const HEAD_BYTES: usize = 64 << 10;
const GZIP_SIGNATURE: [u8; 2] = [0x1f, 0x8b];

pub(super) type Stream = Box<dyn Read + Send>;

/// A file whose first bytes have been read, after any gzip.
pub(super) struct Opened {
    pub name: String,
    pub kind: Kind,
    /// Its path, if it is a folder. That can only be one of Parquet parts.
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    pub folder: Option<PathBuf>,
    head: Vec<u8>,
    rest: Stream,
    /// The file itself, unless the bytes come through a pipe or gzip.
    plain: Option<File>,
}

pub(super) fn unreadable(name: &str, error: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Data, format!("cannot read {name}: {error}"))
}

/// A reader that says how much of it has been read.
struct Metered(Stream, Option<Meter>);

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        match &mut self.1 {
            Some(meter) if count > 0 => meter(count as u64),
            finished => *finished = None,
        }
        Ok(count)
    }
}

impl Opened {
    /// `-` is standard input. `streams` says that rows are written out while it is read.
    pub fn new(path: &Path, streams: bool, exec: &Exec) -> Result<Self> {
        let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
        Self::open(path, &name, streams, exec).map_err(|error| unreadable(&name, error))
    }

    fn open(path: &Path, name: &str, streams: bool, exec: &Exec) -> io::Result<Self> {
        if path != "-" && path.is_dir() {
            let (folder, rest) = (Some(path.into()), Box::new(io::empty()));
            return Ok(Self {
                name: name.into(),
                kind: Kind::Parquet,
                folder,
                head: Vec::new(),
                rest,
                plain: None,
            });
        }
        let mut plain = None;
        let stream: Stream = if path == "-" {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            plain = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
            Box::new(file)
        };
        let meter = exec.begin(Stage { label: name, total: size_of(plain.as_ref()), streams });
        let mut rest: Stream = Box::new(Metered(stream, Some(meter)));
        let mut head = read_head(&mut rest)?;
        if head.starts_with(&GZIP_SIGNATURE) {
            let packed = BufReader::with_capacity(HEAD_BYTES, Cursor::new(head).chain(rest));
            rest = Box::new(MultiGzDecoder::new(packed));
            head = read_head(&mut rest)?;
            plain = None;
        }
        let kind = Kind::of(&head).map_err(io::Error::other)?;
        Ok(Self { name: name.into(), kind, folder: None, head, rest, plain })
    }

    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// Its size, if it is a plain file.
    pub fn size(&self) -> Option<u64> {
        size_of(self.plain.as_ref())
    }

    /// The text as UTF-8. A byte-order mark wins, then `encoding`, then the detector's guess, which the warning
    /// names unless it is UTF-8.
    pub fn into_text(self, given: Option<&str>) -> Result<(Stream, Option<Warning>)> {
        let encoding = match given {
            Some(label) => match Encoding::for_label_no_replacement(label.as_bytes()) {
                Some(encoding) => encoding,
                None => {
                    refuse!(UnknownName, "unknown encoding `{label}`; try utf-8, utf-16le or windows-1252")
                }
            },
            None => {
                let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
                detector.feed(&self.head, self.head.len() < HEAD_BYTES);
                detector.guess(None, Utf8Detection::Allow)
            }
        };
        let is_guess = given.is_none() && encoding != UTF_8 && Encoding::for_bom(&self.head).is_none();
        let (name, guess) = (&self.name, encoding.name());
        let warning = is_guess.then(|| {
            said(format!("{name} is not UTF-8, and is read as {guess} by a guess; if letters look wrong, give {ENCODING}"))
        });
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding))
            .bom_override(true)
            .strip_bom(true)
            .build_with_buffer(Cursor::new(self.head).chain(self.rest), vec![0; HEAD_BYTES]);
        Ok((Box::new(decoder.map_err(|error| unreadable(&self.name, error))?), warning))
    }

    /// The bytes in a file that can be read in any order: a temporary one, if they came through a pipe or gzip.
    #[cfg(any(feature = "netcdf", feature = "parquet", feature = "xlsx"))]
    pub fn into_file(self) -> Result<File> {
        use std::io::Seek;
        let spool = || {
            let mut file = tempfile::tempfile()?;
            io::copy(&mut Cursor::new(self.head).chain(self.rest), &mut file).map(|_| file)
        };
        let file = self.plain.map_or_else(spool, Ok).and_then(|mut file| file.rewind().map(|()| file));
        file.map_err(|error| unreadable(&self.name, error))
    }

    /// The refusal of a format whose `feature` is off.
    #[cfg(not(all(feature = "netcdf", feature = "parquet", feature = "xlsx")))]
    pub fn needs(&self, feature: &str) -> Error {
        unreadable(&self.name, format!("this program was built without credint-io's feature `{feature}`"))
    }
}

fn size_of(file: Option<&File>) -> Option<u64> {
    Some(file?.metadata().ok()?.len())
}

fn read_head(stream: &mut Stream) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD_BYTES);
    stream.take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok(head)
}
