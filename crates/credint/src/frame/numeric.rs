//! What can be given as a number.

/// A number of any of Rust's types, a boolean, or None for a missing one.
///
/// An integer beyond 2⁵³ is rounded, and is far past the limit on counts.
pub trait Numeric {
    /// Its value, which is NaN if it is missing.
    fn to_f64(&self) -> f64;
}

macro_rules! by_cast {
    ($($number:ty),*) => {$(
        impl Numeric for $number {
            fn to_f64(&self) -> f64 {
                *self as f64
            }
        }
    )*};
}
by_cast!(f64, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

/// It is the decimal that it prints as. Widened bit for bit, 0.1 would be above 0.1.
impl Numeric for f32 {
    fn to_f64(&self) -> f64 {
        fast_float2::parse(zmij::Buffer::new().format(*self)).unwrap_or(f64::from(*self))
    }
}

impl Numeric for bool {
    fn to_f64(&self) -> f64 {
        f64::from(*self)
    }
}

impl<T: Numeric> Numeric for Option<T> {
    fn to_f64(&self) -> f64 {
        self.as_ref().map_or(f64::NAN, T::to_f64)
    }
}

impl<T: Numeric> Numeric for &T {
    fn to_f64(&self) -> f64 {
        (**self).to_f64()
    }
}
