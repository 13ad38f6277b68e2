//! Arrow's arrays as numbers and labels. A cell is what its type says, and only a null is missing.

mod scalar;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    ArrowPrimitiveType, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type,
};
use arrow_array::{Array, ArrayRef};
use arrow_buffer::NullBuffer;
use arrow_schema::DataType;
use credint::Result;
use credint::frame::{Labels, Numeric, Quantity};

use self::scalar::Scalars;
use super::cell::At;
use super::column::{CELLS_SAMPLED, Column, Context, Placeholders};
use super::number::Style;
use super::options::Options;
use super::remarks::Remarks;

/// The type of the values themselves, where a dictionary holds them.
pub(super) fn plain(data_type: &DataType) -> &DataType {
    if let DataType::Dictionary(_, values) = data_type { values } else { data_type }
}

pub(super) fn holds_numbers(data_type: &DataType) -> bool {
    let plain = plain(data_type);
    plain.is_numeric() || matches!(plain, DataType::Boolean | DataType::Duration(_) | DataType::Null)
}

/// Some rows of one column.
#[derive(Clone)]
pub(super) struct Cells {
    array: ArrayRef,
    /// Its own, and those of the structs that it is in.
    nulls: Option<NullBuffer>,
}

impl Cells {
    /// Appends the columns of an array: itself, or those of a struct's fields.
    pub fn flatten(array: &ArrayRef, outer_nulls: Option<&NullBuffer>, columns: &mut Vec<Self>) {
        let nulls = NullBuffer::union(outer_nulls, array.logical_nulls().as_ref());
        let nulls = nulls.filter(|nulls| nulls.null_count() > 0);
        match array.as_struct_opt() {
            Some(fields) => {
                fields.columns().iter().for_each(|field| Self::flatten(field, nulls.as_ref(), columns))
            }
            None => columns.push(Self { array: array.clone(), nulls }),
        }
    }

    #[inline]
    fn is_present(&self, row: usize) -> bool {
        self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row))
    }

    /// The values, and each row's position among them if they are a dictionary's.
    fn values(&self) -> (Scalars<'_>, Option<Vec<usize>>) {
        match self.array.as_any_dictionary_opt() {
            Some(dictionary) if !dictionary.values().is_empty() => {
                (Scalars::new(dictionary.values()), Some(dictionary.normalized_keys()))
            }
            // Every row of an empty dictionary is null.
            _ => (Scalars::new(&self.array), None),
        }
    }

    /// The bytes of each of the first cells, which are strings. A null has none.
    pub fn strings(&self) -> Vec<Vec<u8>> {
        let (values, keys) = self.values();
        let string = |row| values.bytes(keys.as_ref().map_or(row, |keys| keys[row])).to_vec();
        let rows = 0..self.array.len().min(CELLS_SAMPLED);
        rows.map(|row| if self.is_present(row) { string(row) } else { Vec::new() }).collect()
    }

    /// How numbers are written in these cells, if they are strings.
    pub fn style(&self, quantity: Quantity, options: &Options) -> Style {
        let strings = if holds_numbers(self.array.data_type()) { Vec::new() } else { self.strings() };
        Column::new(strings.iter().map(Vec::as_slice)).style(quantity, Context::Alone, options)
    }

    /// `first` is the place of the first cell.
    pub fn numbers(&self, first: At<'_>, style: Style) -> Result<Vec<f64>> {
        if let Some(mut numbers) = self.common_numbers() {
            for row in self.nulls.iter().flat_map(|nulls| (0..nulls.len()).filter(|&row| nulls.is_null(row)))
            {
                numbers[row] = f64::NAN;
            }
            return Ok(numbers);
        }
        let (values, keys) = self.values();
        let number = |row| match self.is_present(row) {
            true => values.number(keys.as_ref().map_or(row, |keys| keys[row]), first.below(row), style),
            false => Ok(f64::NAN),
        };
        (0..self.array.len()).map(number).collect()
    }

    /// The commonest types are converted all at once.
    fn common_numbers(&self) -> Option<Vec<f64>> {
        fn all<T: ArrowPrimitiveType<Native: Numeric>>(array: &dyn Array) -> Option<Vec<f64>> {
            Some(array.as_primitive_opt::<T>()?.values().iter().map(Numeric::to_f64).collect())
        }
        let array = &*self.array;
        let conversions = [
            all::<Float64Type>,
            all::<Float32Type>,
            all::<Int64Type>,
            all::<Int32Type>,
            all::<Int16Type>,
            all::<Int8Type>,
            all::<UInt8Type>,
            |array: &dyn Array| Some(array.as_boolean_opt()?.values().iter().map(f64::from).collect()),
        ];
        conversions.iter().find_map(|convert| convert(array))
    }

    pub fn labels(&self, first: At<'_>, placeholders: Placeholders, remarks: &Remarks) -> Result<Labels> {
        let (values, keys) = self.values();
        let label = |position, row| {
            let at = first.below(row);
            let text = values.text(position).map_err(|cause| at.error(cause))?;
            Ok(at.label(&text, placeholders, remarks)?.to_owned())
        };
        let Some(keys) = keys else {
            let cells = (0..self.array.len()).map(|row| self.is_present(row).then(|| values.bytes(row)));
            return Labels::of(cells, |_, row| label(row, row));
        };
        // A dictionary may list far more values than these rows have, so each is listed when it first comes.
        let mut labels = Labels::default();
        let mut is_listed = vec![false; values.len()];
        let mut codes = vec![None; values.len()];
        let mut unlisted = values.len();
        for (row, &key) in keys.iter().enumerate() {
            if unlisted == 0 {
                break;
            } else if !is_listed[key] && self.is_present(row) {
                codes[key] = labels.list(&label(key, row)?);
                is_listed[key] = true;
                unlisted -= 1;
            }
        }
        match &self.nulls {
            None => labels.extend(keys.iter().map(|&key| codes[key])),
            Some(nulls) => labels
                .extend(keys.iter().zip(nulls).map(|(&key, is_present)| codes[key].filter(|_| is_present))),
        }
        Ok(labels)
    }
}
