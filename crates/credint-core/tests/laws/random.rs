//! Random distributions of every kind, each with a name that says how to make it again.

use std::sync::Arc;

use credint_core::*;
use rand::{RngExt, SeedableRng};

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    Family,
    Count,
    Mixture,
    Truncated,
    Transformed,
    Density,
    Combined,
}

pub type Named = (String, Result<SharedUnivariate>);

pub struct Random {
    generator: rand::rngs::Xoshiro256PlusPlus,
    is_extreme: bool,
}

fn shared(built: Result<impl Univariate + Send + Sync + 'static>) -> Result<SharedUnivariate> {
    Ok(Arc::new(built?))
}

impl Random {
    pub fn new(seed: u64, is_extreme: bool) -> Self {
        Self { generator: SeedableRng::seed_from_u64(seed), is_extreme }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.generator.random_range(0..count)
    }

    /// Four digits, evenly in the log between two powers of ten.
    pub fn decades(&mut self, from: f64, to: f64) -> f64 {
        format!("{:.3e}", 10f64.powf(self.generator.random_range(from..to))).parse().unwrap()
    }

    pub fn shape(&mut self) -> f64 {
        match self.below(8) {
            0 => [0.5, 1.0, 2.0, 9.0][self.below(4)],
            1 if self.is_extreme => 1.0 + self.decades(-6.0, 0.0),
            _ if self.is_extreme => self.decades(-3.0, 12.0),
            _ => self.decades(-0.5, 4.0),
        }
    }

    pub fn scale(&mut self) -> f64 {
        if self.is_extreme { self.decades(-12.0, 12.0) } else { self.decades(-1.0, 1.0) }
    }

    fn location(&mut self, scale: f64) -> f64 {
        let distance = if self.is_extreme { self.decades(-2.0, 6.0) } else { self.decades(-1.0, 1.0) };
        [0.0, 1.0, -1.0][self.below(3)] * scale * distance
    }

    pub fn mass(&mut self) -> Mass {
        let usual = [0.5, 0.8, 0.9, 0.95, 0.99, 0.999][self.below(6)];
        let mass = match self.below(4) {
            0 if self.is_extreme => self.decades(-6.0, -0.3),
            1 if self.is_extreme => 1.0 - self.decades(-10.0, -1.0),
            _ => usual,
        };
        Mass::new(mass).unwrap()
    }

    pub fn distribution(&mut self, kind: Kind) -> Named {
        match kind {
            Kind::Family => self.family(),
            Kind::Count => match self.below(4) {
                0 => self.mixture(Self::count),
                1 => self.truncated(Self::count),
                _ => self.count(),
            },
            Kind::Mixture => self
                .mixture(|this| if this.below(8) == 0 { this.mixture(Self::family) } else { this.family() }),
            Kind::Truncated => {
                self.truncated(
                    |this| if this.below(4) == 0 { this.mixture(Self::family) } else { this.family() },
                )
            }
            Kind::Transformed => self.transformed(),
            Kind::Density => self.density(),
            Kind::Combined => self.combined(),
        }
    }

    fn family(&mut self) -> Named {
        let (a, b, scale) = (self.shape(), self.shape(), self.scale());
        let location = self.location(scale);
        let sigma = if self.is_extreme { self.decades(-6.0, 1.3) } else { self.decades(-1.5, 0.3) };
        match self.below(13) {
            0 => (format!("normal({location}, {scale})"), shared(Normal::new(location, scale))),
            1 => (format!("lognormal({}, {sigma})", scale.ln()), shared(LogNormal::new(scale.ln(), sigma))),
            2 => (format!("t({a}, {location}, {scale})"), shared(StudentT::new(a, location, scale))),
            3 => (format!("betaprime({a}, {b})"), shared(BetaPrime::new(a, b))),
            4 => (format!("gamma({a}, rate={scale})"), shared(Gamma::new(a, scale))),
            5 => (format!("invgamma({a}, scale={scale})"), shared(InverseGamma::new(a, scale))),
            6 => (
                format!("sqrtinvgamma({a}, scale={scale})"),
                shared(InverseGamma::new(a, scale).map(RootInverseGamma::new)),
            ),
            7 => (format!("exponential(rate={scale})"), shared(Exponential::new(scale))),
            8 => (format!("laplace({location}, {scale})"), shared(Laplace::new(location, scale))),
            9 => (format!("pareto({a}, scale={scale})"), shared(Pareto::new(a, scale))),
            10 => (
                format!("uniform({location}, {})", location + scale),
                shared(Uniform::new(location, location + scale)),
            ),
            _ => (format!("beta({a}, {b})"), shared(Beta::new(a, b))),
        }
    }

    pub fn count(&mut self) -> Named {
        let (a, b, n) = (self.shape().min(1e9), self.shape().min(1e9), self.shape().min(1e9).ceil());
        let p = if self.below(2) == 0 { self.decades(-3.0, 0.0) } else { 1.0 - self.decades(-3.0, -0.1) };
        match self.below(4) {
            0 => (format!("binomial({n}, {p})"), shared(Binomial::new(n, p))),
            1 => (format!("poisson({a})"), shared(Poisson::new(a))),
            2 => (format!("betabinomial({n}, {a}, {b})"), shared(BetaBinomial::new(n, a, b))),
            _ => (format!("negbinomial({a}, {p})"), shared(NegativeBinomial::new(a, p))),
        }
    }

    fn mixture(&mut self, part: fn(&mut Self) -> Named) -> Named {
        let least = if self.is_extreme { -6.0 } else { -1.5 };
        let weights: Vec<f64> = (0..2 + self.below(3)).map(|_| self.decades(least, 0.0)).collect();
        let total: f64 = weights.iter().sum();
        let parts: Vec<(f64, Named)> = weights.iter().map(|weight| (weight / total, part(self))).collect();
        let names: Vec<String> = parts.iter().map(|(weight, (name, _))| format!("{weight}*{name}")).collect();
        let parts =
            parts.into_iter().map(|(weight, (_, part))| Ok((weight, part?))).collect::<Result<Vec<_>>>();
        (format!("({})", names.join(" + ")), parts.and_then(|parts| shared(Mixture::new(parts))))
    }

    fn truncated(&mut self, base: fn(&mut Self) -> Named) -> Named {
        let (name, base) = base(self);
        let tail = if self.is_extreme { self.decades(-200.0, -0.5) } else { self.decades(-3.0, -0.5) };
        let bounds = |base: &SharedUnivariate, which| match which {
            0 => Ok((base.quantile(tail)?, base.upper_quantile(0.3)?)),
            1 => Ok((base.upper_quantile(tail)?, f64::INFINITY)),
            _ => Ok((f64::NEG_INFINITY, base.quantile(tail)?)),
        };
        let found: Result<(f64, f64)> = base.clone().and_then(|base| bounds(&base, self.below(3)));
        let is_room = |&(lower, upper): &(f64, f64)| {
            let support = base.as_ref().map_or(Support::REAL, |base| base.support());
            let (lower, upper) = (lower.max(support.lower), upper.min(support.upper));
            upper - lower > 1e-9 * lower.abs().min(upper.abs()) + 1e-250
        };
        let (lower, upper) = found.ok().filter(is_room).unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
        (
            format!("truncate({name}, {lower:e}, {upper:e})"),
            base.and_then(|base| shared(Truncated::new(base, lower, upper))),
        )
    }

    fn transformed(&mut self) -> Named {
        type Function = (&'static str, fn(Jet) -> Jet);
        const ANY: [Function; 4] =
            [("x^2", |x| x * x), ("abs(x)", Jet::abs), ("x^3", |x| x * x * x), ("1/x", |x| 1.0 / x)];
        const POSITIVE: [Function; 3] =
            [("log(x)", Jet::ln), ("sqrt(x)", Jet::sqrt), ("x/(1+x)", |x| x / (1.0 + x))];
        const SHARE: [Function; 3] =
            [("logit(x)", Jet::logit), ("x/(1-x)", |x| x / (1.0 - x)), ("x*(1-x)", |x| x * (1.0 - x))];
        let (name, base) = self.family();
        let support = base.as_ref().map_or(Support::REAL, |base| base.support());
        let choices: &[Function] = match self.below(3) {
            0 | 1 if support == Support::UNIT => &SHARE,
            0 | 1 if support.lower >= 0.0 => &POSITIVE,
            _ => &ANY,
        };
        let (text, f) = choices[self.below(choices.len())];
        (format!("transform({name}, {text})"), base.and_then(|base| shared(Transformed::new(base, f))))
    }

    /// Two wells, tilted, anywhere and at any scale.
    fn density(&mut self) -> Named {
        let (depth, tilt, scale) = (self.decades(-1.0, 1.5), self.decades(-2.0, 0.5), self.scale());
        let location = self.location(scale);
        let ln_density = move |x: Jet| {
            let z = (x - location) / scale;
            tilt * z - depth * (z * z - 1.0).pow(2.0)
        };
        let z = format!("((x - {location})/{scale})");
        let built = LogDensity::from_jets(ln_density, f64::NEG_INFINITY, f64::INFINITY, &[location]);
        (format!("logdensity({tilt}*{z} - {depth}*({z}^2 - 1)^2, -inf, inf)"), shared(built))
    }

    fn combined(&mut self) -> Named {
        let ((left_name, left), (right_name, right)) = (self.family(), self.family());
        let operation =
            [Operation::Sum, Operation::Difference, Operation::Product, Operation::Ratio][self.below(4)];
        (
            format!("{operation:?} of A='{left_name}' B='{right_name}'"),
            left.and_then(|left| combine(left, operation, right?)),
        )
    }
}
