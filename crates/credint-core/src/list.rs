//! The lists inside a [`Summary`](crate::Summary). They read as slices, and the usual short ones need no allocation.

use std::fmt;
use std::ops::Deref;

use smallvec::SmallVec;

use crate::Intervals;

macro_rules! list {
    ($(#[$doc:meta])* $list:ident, $iterator:ident, [$item:ty; $inline:literal]) => {
        $(#[$doc])*
        #[derive(Clone, PartialEq, Default)]
        pub struct $list(pub(crate) SmallVec<$item, $inline>);

        impl $list {
            /// The items, in order.
            #[inline]
            pub fn as_slice(&self) -> &[$item] {
                &self.0
            }
        }

        impl Deref for $list {
            type Target = [$item];

            #[inline]
            fn deref(&self) -> &[$item] {
                &self.0
            }
        }

        impl fmt::Debug for $list {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.as_slice().fmt(f)
            }
        }

        impl From<Vec<$item>> for $list {
            fn from(items: Vec<$item>) -> Self {
                Self(items.into())
            }
        }

        impl FromIterator<$item> for $list {
            #[inline]
            fn from_iter<I: IntoIterator<Item = $item>>(items: I) -> Self {
                Self(items.into_iter().collect())
            }
        }

        impl<'a> IntoIterator for &'a $list {
            type Item = &'a $item;
            type IntoIter = std::slice::Iter<'a, $item>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                self.0.iter()
            }
        }

        impl IntoIterator for $list {
            type Item = $item;
            type IntoIter = $iterator;

            #[inline]
            fn into_iter(self) -> $iterator {
                $iterator(self.0.into_iter())
            }
        }

        #[doc = concat!("Moves the items out of a [`", stringify!($list), "`].")]
        #[derive(Debug, Clone)]
        pub struct $iterator(smallvec::IntoIter<$item, $inline>);

        impl Iterator for $iterator {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                self.0.next()
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }
        }

        impl DoubleEndedIterator for $iterator {
            fn next_back(&mut self) -> Option<$item> {
                self.0.next_back()
            }
        }

        impl ExactSizeIterator for $iterator {}
    };
}

list! {
    /// The local modes of a density, which read as a slice of doubles.
    ModeList, ModeIter, [f64; 2]
}

list! {
    /// The [`Intervals`] at each of several masses, which read as a slice.
    IntervalsList, IntervalsIter, [Intervals; 1]
}
