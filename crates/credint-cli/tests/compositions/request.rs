//! A random request, and what each of its rows and events comes to in every draw.

use crate::random::{DRAWS, Draw, Random, short};
use crate::source::{Range, Row, Source};

/// The loss of an error, which is the estimate minus the truth.
pub type Loss = Box<dyn Fn(f64) -> f64>;

pub struct Request {
    pub words: Vec<String>,
    /// The source's rows first. A lift is listed whether or not the answer has it.
    pub rows: Vec<Row>,
    /// How many rows are compared, and whether the lowest is best.
    pub arms: Option<(usize, bool)>,
    pub mass: f64,
    /// Each row is asked whether it is at least this.
    pub threshold: Option<f64>,
    pub rope: Option<(f64, f64)>,
    pub loss: Option<Loss>,
    /// The first row is asked whether it is above the second.
    pub asks_order: bool,
}

/// A function's text in x, the range of its values, and the function itself.
type Function = (String, Range, Box<dyn Fn(Draw) -> Draw>);

fn plain(text: impl Into<String>, range: Range, f: impl Fn(Draw) -> f64 + 'static) -> Function {
    (text.into(), range, Box::new(move |draw| f(draw).into()))
}

/// A typical size of a row's values.
fn size_of(row: &Row) -> f64 {
    let mut sizes: Vec<f64> = row.draws[..101].iter().map(|draw| draw.x.abs()).collect();
    sizes.sort_by(f64::total_cmp);
    Some(short(sizes[80])).filter(|size| (1e-30..1e30).contains(size)).unwrap_or(1.0)
}

/// A function that is defined on `range`, for values of about this size.
fn function(random: &mut Random, range: Range, size: f64) -> Function {
    let step = random.pick(&[0.01, 0.1, 19.99, 100.0]);
    let in_logs = |text: &str, range, f: fn(Draw) -> f64| -> Function {
        (text.into(), range, Box::new(move |draw| Draw::from_ln(f(draw))))
    };
    match (range, random.below(10)) {
        (Range::Count, 0..=3) => plain(format!("{step}*x"), Range::Count, move |d| step * d.x),
        (Range::Count, 4) => plain("sqrt(x)", Range::Count, |d| d.x.sqrt()),
        (Range::Count, 5) => plain("log(x + 1)", Range::Count, |d| d.x.ln_1p()),
        (Range::Share, 0 | 1) => plain("logit(x)", Range::Real, |d| d.ln - d.ln_rest),
        (Range::Share, 2) => in_logs("x/(1 - x)", Range::Positive, |d| d.ln - d.ln_rest),
        (Range::Share, 3) => in_logs("x*(1 - x)", Range::Share, |d| d.ln + d.ln_rest),
        (Range::Share, 4) => ("1 - x".into(), Range::Share, Box::new(|d| Draw::from_logit(d.ln_rest - d.ln))),
        (Range::Positive, 0 | 1) | (Range::Share, 5) => plain("log(x)", Range::Real, |d| d.ln),
        (Range::Positive, 2) => in_logs("sqrt(x)", Range::Positive, |d| d.ln / 2.0),
        (Range::Positive, 3) => in_logs("1/x", Range::Positive, |d| -d.ln),
        (Range::Positive, 4) => {
            (format!("x/(x + {size})"), Range::Share, Box::new(move |d| Draw::from_logit(d.ln - size.ln())))
        }
        (Range::Real, 0 | 1) => plain("abs(x)", Range::Real, |d| d.x.abs()),
        (Range::Real, 2) => {
            (format!("invlogit(x/{size})"), Range::Share, Box::new(move |d| Draw::from_logit(d.x / size)))
        }
        (_, 6) => plain(format!("(x - {size})^2"), Range::Real, move |d| (d.x - size).powi(2)),
        (_, 7) => plain(format!("exp(-abs(x)/{size})"), Range::Real, move |d| (-d.x.abs() / size).exp()),
        (_, 8) => plain(format!("max(x, {size})"), Range::Real, move |d| d.x.max(size)),
        _ => plain(format!("{step}*x - {size}"), Range::Real, move |d| step * d.x - size),
    }
}

fn applied(row: &Row, (_, range, f): &Function) -> Row {
    Row { name: row.name.clone(), range: *range, draws: row.draws.iter().map(|&draw| f(draw)).collect() }
}

/// A row as it stands in an expression, perhaps inside a function.
fn operand(random: &mut Random, row: &Row) -> Row {
    maybe_applied(random, Row { name: format!("`{}`", row.name), ..row.clone() })
}

fn maybe_applied(random: &mut Random, row: Row) -> Row {
    if !random.one_in(4) {
        return row;
    }
    let f = function(random, row.range, size_of(&row));
    let name =
        f.0.replace("exp", "EXP")
            .replace("max", "MAX")
            .replace('x', &format!("({})", row.name))
            .to_lowercase();
    Row { name, ..applied(&row, &f) }
}

fn combined(left: &Row, sign: char, right: &Row) -> Row {
    let is_positive = left.range <= Range::Positive && right.range <= Range::Positive;
    let at = |(a, b): (&Draw, &Draw)| match sign {
        '+' if is_positive => Draw::from_ln(a.ln.max(b.ln) + (-(a.ln - b.ln).abs()).exp().ln_1p()),
        '*' if is_positive => Draw::from_ln(a.ln + b.ln),
        '/' if is_positive => Draw::from_ln(a.ln - b.ln),
        '+' => (a.x + b.x).into(),
        '-' => (a.x - b.x).into(),
        '*' => (a.x * b.x).into(),
        _ => (a.x / b.x).into(),
    };
    Row {
        name: format!("({}) {sign} ({})", left.name, right.name),
        range: if is_positive && sign != '-' { Range::Positive } else { Range::Real },
        draws: left.draws.iter().zip(&right.draws).map(at).collect(),
    }
}

/// A row whose name is its expression.
fn derived(random: &mut Random, rows: &[Row]) -> Row {
    let mut all = operand(random, &rows[0]);
    for row in &rows[1..] {
        let next = operand(random, row);
        let is_divisor = next.range <= Range::Positive
            || (next.range == Range::Real
                && next.name.starts_with('`')
                && !next.draws[..200].iter().any(|draw| draw.x <= 0.0));
        all = combined(&all, random.pick(&['+', '-', '*', if is_divisor { '/' } else { '-' }]), &next);
    }
    maybe_applied(random, all)
}

fn loss(random: &mut Random, size: f64) -> (String, Loss) {
    let width = short(size * random.decades(-2.0, 0.0));
    let side = |d: f64| if d < 0.0 { 19.0 } else { 1.0 };
    let c = random.pick(&[1.0, -1.0]) / size;
    match random.below(8) {
        0 => ("squared".into(), Box::new(|d| d * d)),
        1 => ("absolute".into(), Box::new(f64::abs)),
        2 => ("linear(under=19, over=1)".into(), Box::new(move |d| side(d) * d.abs())),
        3 => ("quadratic(under=19, over=1)".into(), Box::new(move |d| side(d) * d * d)),
        4 => (format!("linex({c})"), Box::new(move |d| (c * d).exp_m1() - c * d)),
        5 => (
            format!("huber({width})"),
            Box::new(move |d| d.abs().min(width) * (d.abs() - d.abs().min(width) / 2.0)),
        ),
        6 => (
            format!("zero-one({width})"),
            Box::new(move |d| f64::from(u8::from(d.abs() > width * (1.0 + 1e-9)))),
        ),
        _ => ("abs(estimate - x)^1.5".into(), Box::new(|d| d.abs().powf(1.5))),
    }
}

impl Request {
    pub fn new(random: &mut Random) -> Self {
        let Source { mut words, mut rows, is_comparable } = Source::new(random);
        if random.one_in(3) {
            let is_mixed = rows.iter().any(|row| row.range == Range::Count)
                && rows.iter().any(|row| row.range != Range::Count);
            let widest = rows.iter().map(|row| row.range).reduce(|a, b| if a > b { a } else { b }).unwrap();
            // Only an extreme request squashes a row by a function whose scale is far below the row's own.
            let sizes = rows.iter().take(if random.is_extreme { 1 } else { rows.len() }).map(size_of);
            let f = function(random, if is_mixed { Range::Real } else { widest }, sizes.fold(0.0, f64::max));
            words.push(format!("--transform={}", f.0));
            // A function of a count can be exactly zero, whatever the function.
            let is_count = |row: &Row| row.range == Range::Count && f.1 != Range::Count;
            rows = rows
                .iter()
                .map(|row| Row { range: if is_count(row) { Range::Real } else { f.1 }, ..applied(row, &f) })
                .collect();
        }
        let own = rows.len();
        let arms = (is_comparable && own > 1 && random.one_in(3)).then(|| (own, random.one_in(4)));
        if let Some((_, is_lower_better)) = arms {
            words.extend(
                ["--compare".into()].into_iter().chain(is_lower_better.then(|| "--lower-is-better".into())),
            );
            for i in 1..own {
                let (arm, base) = (rows[i].name.clone(), rows[0].name.clone());
                let lift = combined(&rows[i], '/', &rows[0])
                    .draws
                    .iter()
                    .map(|ratio| (ratio.x - 1.0).into())
                    .collect();
                rows.push(Row { name: format!("{arm}-{base}"), ..combined(&rows[i], '-', &rows[0]) });
                rows.push(Row { name: format!("{arm}/{base}-1"), range: Range::Real, draws: lift });
            }
        }
        if !random.one_in(3) {
            let row = derived(random, &rows[..own.min(3)]);
            words.push(format!("--derive=d = {}", row.name));
            rows.push(Row { name: "d".into(), ..row });
        }
        let mut request = Self {
            words,
            rows,
            arms,
            mass: 0.95,
            threshold: None,
            rope: None,
            loss: None,
            asks_order: own > 1 && random.one_in(3),
        };
        request.ask(random);
        request
    }

    fn ask(&mut self, random: &mut Random) {
        let subject = &self.rows[random.below(self.rows.len())];
        let size = size_of(subject);
        let mut value =
            || Some(short(subject.draws[random.below(DRAWS)].x)).filter(|x| x.is_normal()).unwrap_or(0.0);
        let (threshold, a, b) = (value(), value(), value());
        self.mass = random.pick(&[0.95, 0.95, 0.5, 0.89, 0.99]);
        self.threshold = random.one_in(2).then_some(threshold);
        self.rope = random.one_in(3).then_some((a.min(b), a.max(b)));
        self.words.push(format!("--mass={}", self.mass));
        self.words.extend(self.threshold.map(|x| format!("--prob=>={x:e}")));
        self.words.extend(self.rope.map(|(lower, upper)| format!("--rope={lower:e},{upper:e}")));
        self.words.extend(
            self.asks_order.then(|| format!("--prob=`{}` > `{}`", self.rows[0].name, self.rows[1].name)),
        );
        if random.one_in(2) {
            let (text, loss) = loss(random, size);
            self.words.push(format!("--loss={text}"));
            self.loss = Some(loss);
        }
    }
}
