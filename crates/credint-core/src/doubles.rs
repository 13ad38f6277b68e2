//! The range of doubles, how far it can be used, and their order.

/// Above this, a few more sums or products overflow.
pub(crate) const HUGE: f64 = 1e300;
/// Below this, a few more products or quotients are subnormal, and lose digits.
pub(crate) const TINY: f64 = 1e-300;
/// The log of a factor that only just fits in a double: e⁷¹⁰ overflows.
pub(crate) const LN_HUGE: f64 = 700.0;
/// The square root of [`HUGE`]: the largest number that is safely squared.
pub(crate) const ROOT_OF_HUGE: f64 = 1e150;
/// The square root of [`TINY`]: the smallest number that is safely squared.
pub(crate) const ROOT_OF_TINY: f64 = 1e-150;
/// The farthest point at which a function is examined, which leaves room for its derivatives and for a cell's width.
pub(crate) const FARTHEST: f64 = 1e290;
/// The share by which a few roundings can move a number.
pub(crate) const FEW_ROUNDINGS: f64 = 4.0 * f64::EPSILON;

/// A double's bits, changed so that they sort as the doubles do: all flipped if it is negative, and else the sign.
#[inline]
pub fn ordered_bits(value: f64) -> u64 {
    let bits = value.to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}
