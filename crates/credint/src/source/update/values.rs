//! What a request gives for an input.

use std::fmt::{self, Display, Formatter};

use crate::error::{Result, Within};
use crate::frame::Numeric;
use crate::grammar::lists::{list, number};
use crate::message::Setting;
use crate::refuse;
use crate::setting::DATA;
use crate::text::excerpt;

/// What is given for an [`Input`](crate::input::Input). Texts and numbers convert into it.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// With a table, a column's name or an expression over columns. Without one, a list with commas.
    Text(String),
    /// A number for each row, or one for them all.
    Numbers(Vec<f64>),
}

impl Values {
    /// The numbers, where there is no table.
    pub(super) fn numbers(&self, setting: Setting) -> Result<Vec<f64>> {
        match self {
            Self::Numbers(numbers) => Ok(numbers.clone()),
            Self::Text(text) if has_thousands(text) => refuse!(
                Syntax,
                "{setting} {} could be one number or a list; leave out the commas, or put a space after each",
                excerpt(text)
            ),
            Self::Text(text) => {
                let numbers: Result<Vec<f64>> = list(text).into_iter().map(number).collect();
                numbers.within(setting).within(format_args!("without {DATA}, the options take numbers"))
            }
        }
    }

    /// The items of the list, as text.
    pub(super) fn items(&self) -> Vec<String> {
        match self {
            Self::Text(text) => list(text).into_iter().map(String::from).collect(),
            Self::Numbers(numbers) => numbers.iter().map(f64::to_string).collect(),
        }
    }
}

/// No one writes the 050 of 1,050 as a number by itself.
fn has_thousands(list: &str) -> bool {
    let is_padded_group =
        |item: &str| item.len() == 3 && item.starts_with('0') && item.bytes().all(|b| b.is_ascii_digit());
    list.split(',').skip(1).any(is_padded_group)
}

impl Display for Values {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Numbers(_) => f.write_str(&self.items().join(", ")),
        }
    }
}

impl From<&str> for Values {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Values {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl<T: Numeric> From<&[T]> for Values {
    fn from(numbers: &[T]) -> Self {
        Self::Numbers(numbers.iter().map(T::to_f64).collect())
    }
}

impl<T: Numeric> From<Vec<T>> for Values {
    fn from(numbers: Vec<T>) -> Self {
        numbers[..].into()
    }
}

impl<T: Numeric, const N: usize> From<[T; N]> for Values {
    fn from(numbers: [T; N]) -> Self {
        numbers[..].into()
    }
}

impl<T: Numeric> From<T> for Values {
    fn from(number: T) -> Self {
        [number].into()
    }
}
