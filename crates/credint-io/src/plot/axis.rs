//! Axes counted in ticks, so that the plotting library never meets a huge, tiny or narrow range.

use std::sync::Arc;

use credint::core::plumbing::Brief;
use kuva::TickFormat;

#[derive(Clone, Copy)]
pub(super) struct Axis {
    /// The value at position 0, which is a tick.
    origin: f64,
    step: f64,
    pub ends: (f64, f64),
}

impl Axis {
    /// About `ticks` round steps across `range`, each at least `least_step`.
    pub fn new((lower, upper): (f64, f64), ticks: f64, least_step: f64) -> Self {
        let size = lower.abs().max(upper.abs());
        // Long labels need more room.
        let ticks = if size > 2e3 * (upper - lower) { 0.65 * ticks } else { ticks };
        let rough =
            (upper / ticks - lower / ticks).max(least_step).max(4.0 * f64::EPSILON * size).max(1e-300);
        let unit = 10f64.powf(rough.log10().floor());
        let step =
            unit * [1.0, 2.0, 5.0].into_iter().find(|nice| rough <= 1.45 * nice * unit).unwrap_or(10.0);
        let axis = Self { origin: (lower / step).floor() * step, step, ends: (0.0, 0.0) };
        Self { ends: (axis.place(lower), axis.place(upper).max(axis.place(lower) + 1e-3)), ..axis }
    }

    /// An axis whose positions are the values themselves.
    pub fn plain(ends: (f64, f64)) -> Self {
        Self { origin: 0.0, step: 1.0, ends }
    }

    pub fn place(self, value: f64) -> f64 {
        value / self.step - self.origin / self.step
    }

    fn label(self, position: f64) -> String {
        let value = (self.origin / self.step + position).round() * self.step;
        let magnitude = |x: f64| (x.abs() * (1.0 + 1e-9)).log10().floor();
        let size = self.origin.abs().max((self.origin + self.ends.1 * self.step).abs());
        let text = if value == 0.0 {
            "0".into()
        } else if (1e-4..1e7).contains(&size) || (size > 1.0 && self.step < 1e3) {
            format!("{value:.decimals$}", decimals = (-magnitude(self.step)).max(0.0) as usize)
        } else {
            format!(
                "{value:.decimals$e}",
                decimals = (magnitude(value) - magnitude(self.step)).clamp(0.0, 16.0) as usize
            )
        };
        text.replacen('-', "−", usize::from(value < 0.0))
    }

    pub fn labels(self, is_logarithmic: bool) -> TickFormat {
        let power = move |position: f64| Brief(10f64.powf(self.origin + position * self.step)).to_string();
        TickFormat::Custom(Arc::new(
            move |position| if is_logarithmic { power(position) } else { self.label(position) },
        ))
    }
}
