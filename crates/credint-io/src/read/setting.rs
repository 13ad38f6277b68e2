//! The names of the fields of [`Options`](super::Options) and [`SamplerFiles`](super::SamplerFiles), for messages.

use credint::Setting;

/// The field `sheet`.
pub const SHEET: Setting = Setting::new("sheet");
/// The field `encoding`.
pub const ENCODING: Setting = Setting::new("encoding");
/// The field `header`.
pub const HEADER: Setting = Setting::new("header");
/// The field `separator`.
pub const SEPARATOR: Setting = Setting::new("separator");
/// The field `decimal`.
pub const DECIMAL: Setting = Setting::new("decimal");
/// The field `na`.
pub const NA: Setting = Setting::new("na");
/// The field `totals`.
pub const TOTALS: Setting = Setting::new("totals");
/// The field `chain`.
pub const CHAIN: Setting = Setting::new("chain");
/// The field `group`.
pub const GROUP: Setting = Setting::new("group");
