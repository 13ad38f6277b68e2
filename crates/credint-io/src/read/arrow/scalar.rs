//! One value of an Arrow array, as a number or a text.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal128Type, Decimal256Type, DecimalType, Float16Type, Float32Type, Float64Type,
};
use arrow_array::{Array, ArrayRef};
use arrow_buffer::Buffer;
use arrow_schema::{DataType, TimeUnit};
use credint::Result;
use credint::frame::{Numeric, words};
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use crate::read::cell::At;
use crate::read::number::{self, Style};
use crate::read::time;

/// Whole numbers below this, and powers of ten up to the next, are exact in a double. So their quotient is rounded once.
const EXACT_INTEGER: u128 = 1 << f64::MANTISSA_DIGITS;
const EXACT_POWER: i8 = 22;
const NANOSECONDS_IN_A_SECOND: i128 = 1_000_000_000;
const SECONDS_IN_A_DAY: i128 = 86_400;
/// The bytes in each of a UUID's groups.
const UUID_GROUPS: [usize; 5] = [4, 2, 2, 2, 6];

/// An array without a dictionary.
pub(super) struct Scalars<'a> {
    array: &'a dyn Array,
    /// The values end to end, and the size of each, if they all have one.
    fixed: Option<(Buffer, usize)>,
}

fn nanoseconds_in(unit: TimeUnit) -> i128 {
    match unit {
        TimeUnit::Second => NANOSECONDS_IN_A_SECOND,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1000,
        TimeUnit::Nanosecond => 1,
    }
}

impl<'a> Scalars<'a> {
    pub fn new(array: &'a ArrayRef) -> Self {
        let fixed = array.data_type().primitive_width().map(|size| {
            let data = array.to_data();
            (data.buffers()[0].slice(data.offset() * size), size)
        });
        Self { array, fixed }
    }

    pub fn len(&self) -> usize {
        self.array.len()
    }

    /// A value as it is stored, which tells it from any other.
    #[inline]
    pub fn bytes(&self, position: usize) -> &[u8] {
        let array = self.array;
        if let Some((values, size)) = &self.fixed {
            return &values[position * size..][..*size];
        }
        match array.data_type() {
            DataType::Utf8 => array.as_string::<i32>().value(position).as_bytes(),
            DataType::LargeUtf8 => array.as_string::<i64>().value(position).as_bytes(),
            DataType::Utf8View => array.as_string_view().value(position).as_bytes(),
            DataType::Binary => array.as_binary::<i32>().value(position),
            DataType::LargeBinary => array.as_binary::<i64>().value(position),
            DataType::BinaryView => array.as_binary_view().value(position),
            DataType::FixedSizeBinary(_) => array.as_fixed_size_binary().value(position),
            DataType::Boolean if array.as_boolean().value(position) => b"true",
            DataType::Boolean => b"false",
            _ => b"",
        }
    }

    /// The integer that a whole number, a decimal, a date or a time is stored as.
    fn integer(&self, position: usize) -> i128 {
        let bytes = self.bytes(position);
        let mut widened = [0; size_of::<i128>()];
        widened[..bytes.len()].copy_from_slice(bytes);
        if cfg!(target_endian = "big") {
            widened[..bytes.len()].reverse();
        }
        let unsigned = i128::from_le_bytes(widened);
        let spare_bits = 8 * (widened.len() - bytes.len());
        if self.array.data_type().is_unsigned_integer() {
            unsigned
        } else {
            unsigned << spare_bits >> spare_bits
        }
    }

    fn float(&self, position: usize) -> f64 {
        match self.array.data_type() {
            DataType::Float16 => self.array.as_primitive::<Float16Type>().value(position).to_f64(),
            DataType::Float32 => self.array.as_primitive::<Float32Type>().value(position).to_f64(),
            _ => self.array.as_primitive::<Float64Type>().value(position),
        }
    }

    pub fn number(&self, position: usize, at: At<'_>, style: Style) -> Result<f64> {
        use DataType::{Decimal32, Decimal64, Decimal128};
        let text = || self.text(position).map_err(|cause| at.error(cause));
        match *self.array.data_type() {
            ref float if float.is_floating() => Ok(self.float(position)),
            ref integer if integer.is_integer() => Ok(self.integer(position) as f64),
            DataType::Duration(unit) => {
                Ok(self.integer(position) as f64 / (NANOSECONDS_IN_A_SECOND / nanoseconds_in(unit)) as f64)
            }
            Decimal32(_, scale @ 0..=EXACT_POWER)
            | Decimal64(_, scale @ 0..=EXACT_POWER)
            | Decimal128(_, scale @ 0..=EXACT_POWER)
                if self.integer(position).unsigned_abs() < EXACT_INTEGER =>
            {
                Ok(self.integer(position) as f64 / 10i128.pow(scale as u32) as f64)
            }
            ref decimal if decimal.is_numeric() => {
                fast_float2::parse(&*text()?).map_err(|cause| at.error(cause))
            }
            ref time if time.is_temporal() => {
                Err(at.error(format!("`{}` is a date or a time, not a number", text()?)))
            }
            _ => {
                let text = text()?;
                let cell = text.trim().as_bytes();
                number::read(cell, style).map_err(|fault| at.bad_number(cell, fault))
            }
        }
    }

    /// It is empty for NaN. The error says why there is none.
    pub fn text(&self, position: usize) -> Result<Cow<'_, str>, String> {
        use DataType::*;
        let nanoseconds = |unit| self.integer(position) * nanoseconds_in(unit);
        Ok(match self.array.data_type() {
            float if float.is_floating() => words::of_number(self.float(position)).into(),
            integer if integer.is_integer() => self.integer(position).to_string().into(),
            &(Decimal32(digits, scale) | Decimal64(digits, scale) | Decimal128(digits, scale)) => {
                Decimal128Type::format_decimal(self.integer(position), digits, scale).into()
            }
            Decimal256(..) => self.array.as_primitive::<Decimal256Type>().value_as_string(position).into(),
            Date32 => moment(SECONDS_IN_A_DAY * nanoseconds(TimeUnit::Second), None)?.into(),
            Date64 => moment(nanoseconds(TimeUnit::Millisecond), None)?.into(),
            Timestamp(unit, zone) => moment(nanoseconds(*unit), zone.as_deref())?.into(),
            Time32(unit) | Time64(unit) | Duration(unit) => {
                time::clock(SignedDuration::from_nanos_i128(nanoseconds(*unit))).into()
            }
            Boolean | Utf8 | LargeUtf8 | Utf8View | Binary | LargeBinary | BinaryView
            | FixedSizeBinary(_) => {
                let bytes = self.bytes(position);
                std::str::from_utf8(bytes).map_or_else(|_| hexadecimal(bytes).into(), Cow::from)
            }
            Interval(_) => {
                return Err("an interval has no one unit; save it as a number of seconds or days".into());
            }
            other => return Err(format!("cells of the type {other} are not read")),
        })
    }
}

/// A time since 1970, as the clocks of its time zone showed it.
fn moment(nanoseconds: i128, zone: Option<&str>) -> Result<String, String> {
    let beyond = |_| "the date is before the year -9999 or after 9999".to_string();
    let Some(name) = zone else {
        let start = jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0);
        return start
            .checked_add(SignedDuration::from_nanos_i128(nanoseconds))
            .map(time::date_time)
            .map_err(beyond);
    };
    let zone = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name);
    let zone: TimeZone =
        zone.map_err(|_| format!("the time zone `{}` is not known", credint::text::excerpt(name)))?;
    // 9999-12-31 is a common stand-in for never, and is past the last instant that has a time zone.
    let Ok(instant) = Timestamp::from_nanosecond(nanoseconds) else { return moment(nanoseconds, None) };
    let local = zone.to_datetime(instant);
    // When the clocks go back, one reading is two moments.
    Ok(match zone.to_ambiguous_timestamp(local).offset() {
        AmbiguousOffset::Fold { .. } => format!("{}{}", time::date_time(local), zone.to_offset(instant)),
        _ => time::date_time(local),
    })
}

/// Bytes that are no text. Sixteen of them are written as a UUID is.
fn hexadecimal(mut bytes: &[u8]) -> String {
    let digits = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    if bytes.len() != UUID_GROUPS.iter().sum::<usize>() {
        return digits(bytes);
    }
    UUID_GROUPS.map(|length| digits(bytes.split_off(..length).unwrap_or_default())).join("-")
}
