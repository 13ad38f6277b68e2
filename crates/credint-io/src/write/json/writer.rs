//! Writing JSON whose brackets cannot be left unmatched, but for a document that is still streaming.

use credint::{Spelling, Warning};

const SCHEMA: u32 = 1;

/// Anything that is written as one JSON value.
pub(in crate::write) trait Value {
    fn write(self, out: &mut Vec<u8>);
}

/// Writing to memory fails only for a map whose keys are not strings.
macro_rules! by_serde {
    ($($plain:ty),*) => {$(
        impl Value for $plain {
            fn write(self, out: &mut Vec<u8>) {
                let _ = serde_json::to_writer(out, &self);
            }
        }
    )*};
}
by_serde!(&str, String, bool);

impl Value for f64 {
    /// JSON has no infinity, so that is a string.
    #[inline]
    fn write(self, out: &mut Vec<u8>) {
        let mut buffer = zmij::Buffer::new();
        out.extend_from_slice(match self {
            Self::INFINITY => b"\"inf\"",
            Self::NEG_INFINITY => b"\"-inf\"",
            _ if self.is_nan() => b"null",
            _ => buffer.format(self + 0.0).as_bytes(),
        });
    }
}

impl<T: Value> Value for Option<T> {
    #[inline]
    fn write(self, out: &mut Vec<u8>) {
        match self {
            Some(value) => value.write(out),
            None => out.extend_from_slice(b"null"),
        }
    }
}

impl<T: Value> Value for [T; 2] {
    #[inline]
    fn write(self, out: &mut Vec<u8>) {
        List(self).write(out);
    }
}

pub(in crate::write) struct List<I>(pub I);

impl<I: IntoIterator<Item: Value>> Value for List<I> {
    #[inline]
    fn write(self, out: &mut Vec<u8>) {
        out.push(b'[');
        for (i, item) in self.0.into_iter().enumerate() {
            if i > 0 {
                out.push(b',');
            }
            item.write(out);
        }
        out.push(b']');
    }
}

/// The object whose fields `fill` adds.
pub(in crate::write) fn object(fill: impl FnOnce(&mut Fields<'_>)) -> impl Value {
    struct Object<F>(F);

    impl<F: FnOnce(&mut Fields<'_>)> Value for Object<F> {
        #[inline]
        fn write(self, out: &mut Vec<u8>) {
            out.push(b'{');
            self.0(&mut Fields { out, is_empty: true });
            out.push(b'}');
        }
    }
    Object(fill)
}

/// The inside of an object.
pub(in crate::write) struct Fields<'a> {
    out: &'a mut Vec<u8>,
    is_empty: bool,
}

impl Fields<'_> {
    #[inline]
    fn separate(&mut self) {
        if !std::mem::take(&mut self.is_empty) {
            self.out.push(b',');
        }
    }

    /// `key` is one of our own, and needs no escapes.
    #[inline]
    pub fn add(&mut self, key: &str, value: impl Value) {
        self.separate();
        self.out.push(b'"');
        self.out.extend_from_slice(key.as_bytes());
        self.out.extend_from_slice(b"\":");
        value.write(self.out);
    }

    /// A key that does not apply is left out.
    #[inline]
    pub fn add_if_any(&mut self, key: &str, value: Option<impl Value>) {
        if let Some(value) = value {
            self.add(key, value);
        }
    }

    /// `key` is a user's text.
    pub fn add_escaped(&mut self, key: &str, value: impl Value) {
        self.separate();
        key.write(self.out);
        self.out.push(b':');
        value.write(self.out);
    }
}

/// The top-level object, which has each key and each item of its lists on a line of its own.
pub(in crate::write) struct Document(pub Vec<u8>);

impl Document {
    pub fn new() -> Self {
        Self(format!("{{\n  \"schema\": {SCHEMA}").into())
    }

    pub fn add(&mut self, key: &str, value: impl Value) {
        self.0.extend(format!(",\n  \"{key}\": ").bytes());
        value.write(&mut self.0);
    }

    /// Starts a list, and leaves it open for [`Self::further_item`] and [`Self::after_items`].
    pub fn open_list(&mut self, key: &str, items: impl IntoIterator<Item: Value>) -> usize {
        self.0.extend(format!(",\n  \"{key}\": [").bytes());
        let mut count = 0;
        for item in items {
            self.0.extend_from_slice(if count == 0 { b"\n    " } else { b",\n    " });
            item.write(&mut self.0);
            count += 1;
        }
        count
    }

    pub fn further_item(item: impl Value, out: &mut Vec<u8>) {
        out.extend_from_slice(b",\n    ");
        item.write(out);
    }

    /// The rest of a document, from the end of its open list on.
    pub fn after_items() -> Self {
        Self(b"\n  ]".into())
    }

    pub fn add_list(&mut self, key: &str, items: impl IntoIterator<Item: Value>) {
        let count = self.open_list(key, items);
        self.0.extend_from_slice(if count == 0 { b"]" } else { b"\n  ]" });
    }

    pub fn close(mut self, warnings: &[Warning], spelling: Spelling) -> Vec<u8> {
        self.add_list("warnings", warnings.iter().map(|warning| warning.message().spelled(spelling)));
        self.0.extend_from_slice(b"\n}\n");
        self.0
    }
}
