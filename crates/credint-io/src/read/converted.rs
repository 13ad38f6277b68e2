//! Binary formats as comma-separated text, so that one reader serves every format.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use super::bytes::Stream;
use super::guard::guarded;

/// Text is handed over once there is this much.
const CHUNK_BYTES: usize = 60 << 10;
/// The conversion runs this many chunks ahead of the reading.
const CHUNKS_AHEAD: usize = 4;

type Chunk = Result<Vec<u8>, String>;

pub(super) struct Output {
    pub text: Vec<u8>,
    sender: SyncSender<Chunk>,
}

impl Output {
    #[cfg(feature = "xlsx")]
    pub fn plain(&mut self, value: impl std::fmt::Display) {
        self.text.extend(value.to_string().bytes());
    }

    pub fn number(&mut self, value: f64) {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format(value);
        self.text.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
        // In a text cell 1.175 may be over a thousand; 1.1750 cannot be.
        let could_be_grouped =
            (1.0..1e3).contains(&value.abs()) && digits.as_bytes().iter().rev().nth(3) == Some(&b'.');
        self.text.extend(could_be_grouped.then_some(b'0'));
    }

    pub fn quoted(&mut self, text: &str) {
        if text.bytes().all(|byte| byte > b',') {
            return self.text.extend_from_slice(text.as_bytes());
        }
        let needs_quotes = text.contains([',', '"']) || (text.starts_with('#') && !text.starts_with("# "));
        self.text.extend(needs_quotes.then_some(b'"'));
        for byte in text.bytes() {
            self.text.push(if byte == b'\n' || byte == b'\r' { b' ' } else { byte });
            self.text.extend((byte == b'"').then_some(b'"'));
        }
        self.text.extend(needs_quotes.then_some(b'"'));
    }

    pub fn end_line(&mut self) -> Result<(), String> {
        self.text.push(b'\n');
        if self.text.len() < CHUNK_BYTES {
            return Ok(());
        }
        self.sender
            .send(Ok(std::mem::replace(&mut self.text, Vec::with_capacity(CHUNK_BYTES + 4096))))
            .map_err(|_| "the reader has gone".into())
    }
}

/// Runs a conversion on its own thread, a little ahead of whoever reads it.
pub(super) fn convert(write: impl FnOnce(&mut Output) -> Result<(), String> + Send + 'static) -> Stream {
    let (sender, receiver) = sync_channel(CHUNKS_AHEAD);
    let failed = sender.clone();
    let started = std::thread::Builder::new().spawn(move || {
        let mut out = Output { text: Vec::new(), sender };
        let outcome = guarded(|| write(&mut out));
        let _ = out.sender.send(outcome.map(|()| out.text));
    });
    if let Err(error) = started {
        let _ = failed.send(Err(error.to_string()));
    }
    Box::new(Chunks { receiver, current: Cursor::default() })
}

struct Chunks {
    receiver: Receiver<Chunk>,
    current: Cursor<Vec<u8>>,
}

impl Read for Chunks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            let Ok(chunk) = self.receiver.recv() else { return Ok(0) };
            self.current = Cursor::new(chunk.map_err(io::Error::other)?);
        }
        self.current.read(buffer)
    }
}
