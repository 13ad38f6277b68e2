//! Random sources, each with draws of its posteriors made by the textbook recipe.

use statrs::function::gamma::ln_gamma;

use crate::random::{DRAWS, Draw, Random, short};

/// The values that a row can take, which settles the functions that are defined on it.
#[derive(Clone, Copy, PartialEq, PartialOrd, Debug)]
pub enum Range {
    Share,
    Positive,
    Count,
    Real,
}

#[derive(Clone)]
pub struct Row {
    pub name: String,
    pub range: Range,
    pub draws: Vec<Draw>,
}

pub struct Source {
    pub words: Vec<String>,
    pub rows: Vec<Row>,
    /// Every row is an arm of `--compare`.
    pub is_comparable: bool,
}

const NAMES: [&str; 4] = ["a", "b", "c", "e"];

type Written = (String, Range, Vec<Draw>);

impl Source {
    pub fn new(random: &mut Random) -> Self {
        match random.below(10) {
            0..=2 => counts(random),
            3 => measurements(random),
            _ => formulas(random),
        }
    }
}

fn formulas(random: &mut Random) -> Source {
    let (mut words, mut rows) = (vec!["summary".to_string()], Vec::new());
    for name in &NAMES[..random.pick(&[1, 2, 2, 2, 3])] {
        let (text, range, draws) = match random.below(12) {
            0 => mixture(random),
            1 => truncated(random),
            2 => own_density(random),
            3..=5 => count(random),
            _ => family(random),
        };
        words.push(format!("{name}={text}"));
        rows.push(Row { name: name.to_string(), range, draws });
    }
    Source { words, rows, is_comparable: true }
}

fn family(random: &mut Random) -> Written {
    let (a, b, scale) = (random.shape(), random.shape(), random.scale());
    let location = short(scale * random.pick(&[0.0, 1.0, 1.0, -1.0]) * random.decades(-1.0, 1.5));
    let sigma = random.decades(-1.5, if random.is_extreme { 1.0 } else { 0.2 });
    let (moderate, ln_scale) = (random.decades(-0.2, 1.0), scale.ln());
    let heavy = if random.is_extreme { a } else { a + 1.0 };
    let (text, range, draw): (_, _, &dyn Fn(&mut Random) -> Draw) = match random.below(16) {
        0..=2 => (format!("beta({a}, {b})"), Range::Share, &|r| r.beta(a, b)),
        3 | 4 => (format!("gamma({a}, scale={scale})"), Range::Positive, &|r| {
            Draw::from_ln(r.ln_gamma(a) + ln_scale)
        }),
        5 | 6 => {
            (format!("normal({location}, {scale})"), Range::Real, &|r| (location + scale * r.normal()).into())
        }
        7 => (format!("lognormal(log({scale}), {sigma})"), Range::Positive, &|r| {
            Draw::from_ln(ln_scale + sigma * r.normal())
        }),
        8 => (format!("t({heavy}, {location}, {scale})"), Range::Real, &|r| {
            (location + scale * r.normal() * (((heavy / 2.0).ln() - r.ln_gamma(heavy / 2.0)) / 2.0).exp())
                .into()
        }),
        9 => (format!("invgamma({heavy}, scale={scale})"), Range::Positive, &|r| {
            Draw::from_ln(ln_scale - r.ln_gamma(heavy))
        }),
        10 => (format!("uniform({location}, {location} + {scale})"), Range::Real, &|r| {
            (location + scale * r.unit()).into()
        }),
        11 => (format!("laplace({location}, {scale})"), Range::Real, &|r| {
            (location + scale * (r.unit() / r.unit()).ln()).into()
        }),
        12 => (format!("weibull({moderate}, scale={scale})"), Range::Positive, &|r| {
            Draw::from_ln(ln_scale + r.ln_gamma(1.0) / moderate)
        }),
        13 => (format!("pareto({heavy}, scale={scale})"), Range::Positive, &|r| {
            Draw::from_ln(ln_scale - r.unit().ln() / heavy)
        }),
        14 => (format!("exponential(scale={scale})"), Range::Positive, &|r| {
            Draw::from_ln(ln_scale + r.ln_gamma(1.0))
        }),
        _ => (format!("triangular({scale}, 2*{scale}, 3*{scale})"), Range::Positive, &|r| {
            (scale * (1.0 + r.unit() + r.unit())).into()
        }),
    };
    (text, range, random.draws(draw))
}

fn count(random: &mut Random) -> Written {
    let most = if random.is_extreme { 6.0 } else { 3.0 };
    let (n, p) = (random.decades(0.5, most).round(), random.decades(-1.5, -0.05));
    let (a, b) = (random.decades(-0.3, 2.0), random.decades(-0.3, 2.0));
    let (text, draw): (_, &dyn Fn(&mut Random) -> f64) = match random.below(4) {
        0 => (format!("binomial({n}, {p})"), &|r| r.binomial(n, p)),
        1 => (format!("poisson({n}*{p})"), &|r| r.poisson(n * p)),
        2 => (format!("betabinomial({n}, {a}, {b})"), &|r| {
            let p = r.beta(a, b).x;
            r.binomial(n, p)
        }),
        _ => (format!("negbinomial({a}, 1 - {p})"), &|r| {
            let rate = r.ln_gamma(a).exp() * p / (1.0 - p);
            r.poisson(rate)
        }),
    };
    (text, Range::Count, random.draws(draw))
}

fn mixture(random: &mut Random) -> Written {
    let (first, second) = (family(random), family(random));
    let weight = random.pick(&[0.5, 0.3, 0.9, 0.02]);
    let draws = (0..DRAWS).map(|i| if random.unit() < weight { first.2[i] } else { second.2[i] }).collect();
    let range = if first.1 > second.1 { first.1 } else { second.1 };
    (format!("{weight}*{} + (1 - {weight})*{}", first.0, second.0), range, draws)
}

/// A normal or a beta, cut at a value well inside it.
fn truncated(random: &mut Random) -> Written {
    let (a, b, scale) = (random.decades(-0.3, 2.0), random.decades(-0.3, 2.0), random.scale());
    let (text, range, lower, draw): (_, _, _, &dyn Fn(&mut Random) -> Draw) = match random.below(2) {
        0 => (format!("normal({scale}, {a}*{scale})"), Range::Positive, 0.0, &|r| {
            (scale * (1.0 + a * r.normal())).into()
        }),
        _ => (format!("beta({a}, {b})"), Range::Share, short(0.9 * a / (a + b)), &|r| r.beta(a, b)),
    };
    let kept = |r: &mut Random| std::iter::repeat_with(|| draw(r)).find(|draw| draw.x > lower).unwrap();
    (format!("truncate({text}, {lower}, inf)"), range, random.draws(kept))
}

/// An exponential with a spike on it, which is normal in the log.
fn own_density(random: &mut Random) -> Written {
    let (scale, height) = (random.scale(), random.decades(-1.0, 1.0));
    let (centre, width) = (short(scale * random.decades(-1.0, 0.7)), random.decades(-4.0, -0.5));
    let spike = format!("{height}*exp(-(log(x/{centre})/{width})^2/2)/(x*{width}*sqrt(2*pi))");
    let draws = random.draws(|r| match r.unit() * (1.0 + height) < 1.0 {
        true => -scale * r.unit().ln(),
        false => centre * (width * r.normal()).exp(),
    });
    (format!("density(exp(-x/{scale})/{scale} + {spike}, 0, inf)"), Range::Positive, draws)
}

/// Groups of successes or events, often with none, under a prior of any kind and perhaps as a forecast.
fn counts(random: &mut Random) -> Source {
    let is_binomial = !random.one_in(3);
    let kind = random.below(8);
    let (size, rate) = (random.decades(1.0, if kind < 2 { 2.7 } else { 5.0 }), random.decades(-2.3, -0.3));
    let mut groups: Vec<(f64, f64)> = Vec::new();
    for i in 0..if kind == 0 { 4 } else { random.pick(&[2, 2, 3]) } {
        let n = (size * (0.5 + random.unit())).ceil();
        let k = if random.one_in(4) { 0.0 } else { random.binomial(n, rate) };
        // Pooling needs two groups that are not at an extreme.
        groups.push((if kind == 0 && i > 1 { k.clamp(1.0, n - 1.0) } else { k }, n));
    }
    let given = |r: &mut Random, (a, b): (f64, f64), (k, n): (f64, f64)| match is_binomial {
        true => r.beta(a + k, b + n - k),
        false => Draw::from_ln(r.ln_gamma(a + k) - (b + n).ln()),
    };
    let tiny = if random.is_extreme { 0.001 } else { 0.1 };
    let (prior, populations) = match (kind, is_binomial) {
        (0, _) => ("hierarchical".into(), hierarchy(random, is_binomial, &groups)),
        (1, _) => (format!("lognormal(log({rate}), 1)"), Vec::new()),
        (2, true) => (format!("beta({tiny}, {tiny})"), vec![(tiny, tiny); DRAWS]),
        (2, false) => (format!("gamma({tiny}, rate={tiny})"), vec![(tiny, tiny); DRAWS]),
        (3 | 4, _) => ("flat".into(), vec![(1.0, f64::from(u8::from(is_binomial))); DRAWS]),
        _ => ("jeffreys".into(), vec![(0.5, if is_binomial { 0.5 } else { 0.0 }); DRAWS]),
    };
    let forecast = random.one_in(4).then(|| random.pick(&[10.0, 50.0, 100.0, 1000.0]));
    let mut rows = Vec::new();
    for (i, &group) in groups.iter().enumerate() {
        let mut draws = match kind {
            1 => under_lognormal(random, is_binomial, rate, group),
            _ => populations.iter().map(|&population| given(random, population, group)).collect(),
        };
        for (draw, n) in draws.iter_mut().zip(forecast.into_iter().cycle()) {
            *draw = if is_binomial { random.binomial(n, draw.x) } else { random.poisson(n * draw.x) }.into();
        }
        let range = if is_binomial { Range::Share } else { Range::Positive };
        rows.push(Row { name: (i + 1).to_string(), range: forecast.map_or(range, |_| Range::Count), draws });
    }
    let list = |of: fn(&(f64, f64)) -> f64| {
        groups.iter().map(|group| of(group).to_string()).collect::<Vec<_>>().join(",")
    };
    let [model, events, size] = if is_binomial {
        ["binomial", "--successes", "--trials"]
    } else {
        ["poisson", "--counts", "--exposure"]
    };
    let words = [
        "update",
        model,
        events,
        &list(|group| group.0),
        size,
        &list(|group| group.1),
        "--each-row",
        "--prior",
        &prior,
    ];
    let words =
        words.into_iter().map(String::from).chain(forecast.map(|n| format!("--predict={n}"))).collect();
    Source { words, rows, is_comparable: true }
}

/// From a fine grid in the log of the rate.
fn under_lognormal(random: &mut Random, is_binomial: bool, median: f64, (k, n): (f64, f64)) -> Vec<Draw> {
    const STEP: f64 = 1e-3;
    let (from, to) = (median.ln() - 12.0, if is_binomial { 0.0 } else { 3.0 });
    let at = |i: usize| to - STEP * (i as f64 + 0.5);
    let ln_weight = |t: f64| {
        k * t + if is_binomial { (n - k) * (-t.exp()).ln_1p() } else { -n * t.exp() }
            - (t - median.ln()).powi(2) / 2.0
    };
    let ln_weights: Vec<f64> = (0..((to - from) / STEP) as usize).map(|i| ln_weight(at(i))).collect();
    random
        .positions(&ln_weights)
        .into_iter()
        .map(|i| Draw::from_ln(at(i) + STEP * (random.unit() - 0.5)))
        .collect()
}

/// Populations from a grid in the log of the size and a stretched log of the mean's odds, or of the mean.
fn hierarchy(random: &mut Random, is_binomial: bool, groups: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let pooled =
        groups.iter().map(|group| group.0).sum::<f64>() / groups.iter().map(|group| group.1).sum::<f64>();
    let population = |t: f64, ln_size: f64| {
        let (odds, size) = (pooled * (0.1 * t.sinh()).exp(), ln_size.exp());
        if is_binomial { (size * odds / (1.0 + odds), size / (1.0 + odds)) } else { (size, size / odds) }
    };
    let ln_height = |(a, b): (f64, f64)| {
        let of_group = |&(k, n): &(f64, f64)| {
            let rest = match is_binomial {
                true => ln_gamma(b + (n - k)) - ln_gamma(b) - ln_gamma(a + b + n) + ln_gamma(a + b),
                false => a * b.ln() - (a + k) * (b + n).ln(),
            };
            ln_gamma(a + k) - ln_gamma(a) + rest
        };
        let prior =
            if is_binomial { a.ln() + b.ln() - 2.5 * (a + b).ln() } else { (a.sqrt() / (1.0 + a)).ln() };
        prior + groups.iter().map(of_group).sum::<f64>()
    };
    let grid: Vec<(f64, f64)> =
        (-65..=92).flat_map(|i| (-40..=66).map(move |j| (0.1 * f64::from(i), 0.3 * f64::from(j)))).collect();
    let ln_weights: Vec<f64> =
        grid.iter().map(|&(t, v)| ln_height(population(t, v)) + t.cosh().ln()).collect();
    let positions = random.positions(&ln_weights).into_iter();
    positions
        .map(|i| population(grid[i].0 + 0.1 * (random.unit() - 0.5), grid[i].1 + 0.3 * (random.unit() - 0.5)))
        .collect()
}

/// A mean and its sd, which depend on each other.
fn measurements(random: &mut Random) -> Source {
    let (n, sd) = (random.decades(0.5, 3.0).round(), random.scale());
    let mean = short(sd * random.decades(-1.0, 1.5));
    let sds = random.draws(|r| sd * ((n - 1.0) / 2.0 / r.ln_gamma((n - 1.0) / 2.0).exp()).sqrt());
    let means = sds.iter().map(|sd| (mean + sd.x / n.sqrt() * random.normal()).into()).collect();
    Source {
        words: format!("update normal --n {n} --mean {mean} --sample-sd {sd}")
            .split(' ')
            .map(String::from)
            .collect(),
        rows: vec![
            Row { name: "mean".into(), range: Range::Real, draws: means },
            Row { name: "sd".into(), range: Range::Positive, draws: sds },
        ],
        is_comparable: false,
    }
}
