//! Two independent distributions combined by integrating, or summing, over one of them.

use std::sync::OnceLock;

use super::{Atoms, Operation};
use crate::numeric::{Mesh, NODES, Nodes, Tabulated, expect_function, landmarks};
use crate::univariate::{cached_landscape, in_doubles, quantiles_from_landmarks};
use crate::{Kind, Point, Result, Shared, Support, Tails, Tangent, Univariate, hpd};

/// Whether the density has no jump or pole, so that its slope can be taken under an integral.
pub(super) fn is_smooth(part: &Shared) -> bool {
    let Support { lower, upper, kind } = part.support();
    let marks = part.landmarks();
    let centre = marks.get(marks.len() / 2).map_or(0.0, |&x| part.ln_density(x));
    let vanishes = |end: f64, side: f64| {
        end.is_infinite() || part.ln_density_at(Point::from(end).nudged(side)) < centre - 100.0
    };
    kind == Kind::Continuous && part.breaks().is_empty() && vanishes(lower, 1.0) && vanishes(upper, -1.0)
}

/// Conditions on the right operand, and integrates over it.
pub(super) struct Convolution {
    left: Shared,
    operation: Operation,
    right: Shared,
    support: Support,
    left_is_smooth: bool,
    /// Each operand's few quadrature marks, and its breaks and finite ends.
    marks: [Vec<f64>; 2],
    edges: [Vec<f64>; 2],
    landmarks: Vec<f64>,
    has_light_tails: bool,
    /// For a density with edges, poles or heavy tails, where integrals are slow and give no slope.
    table: Option<OnceLock<Result<Tabulated>>>,
    landscape: hpd::Cache,
}

impl Convolution {
    pub fn new(left: Shared, operation: Operation, right: Shared) -> Result<Self> {
        let parts = [&left, &right];
        let supports = parts.map(|part| part.support());
        let all_marks = parts.map(|part| part.landmarks());
        let edges = [0, 1].map(|i| {
            let ends = [supports[i].lower, supports[i].upper].into_iter().filter(|end| end.is_finite());
            parts[i].breaks().into_iter().chain(ends).collect::<Vec<f64>>()
        });
        // Each operand's shape shows around every peak or value of the other.
        let mut sets = Vec::new();
        for (i, other) in [(0, 1), (1, 0)] {
            let mut anchors = parts[other].modes()?.all.into_vec();
            anchors.extend([parts[other].quantile(0.5)?]);
            if !operation.is_additive() && supports[other].lower < 0.0 && supports[other].upper > 0.0 {
                anchors.extend([parts[other].quantile(0.2)?, parts[other].quantile(0.8)?]);
            }
            if supports[other].is_continuous() && !is_smooth(parts[other]) {
                anchors.extend(&edges[other]);
            }
            if !supports[other].is_continuous()
                && supports[i].is_continuous()
                && parts[other].sd()?.is_some_and(|sd| sd < 300.0)
            {
                anchors.extend(
                    Atoms::list(parts[other])?.into_iter().filter(|atom| atom.1 > 1e-18).map(|atom| atom.0),
                );
            }
            let image = |anchor: f64, x: f64| {
                if i == 0 { operation.on_doubles(x, anchor) } else { operation.on_doubles(anchor, x) }
            };
            let spread =
                |anchor: f64, marks: &[f64]| marks.iter().map(|&x| image(anchor, x)).collect::<Vec<f64>>();
            sets.extend(
                anchors
                    .into_iter()
                    .map(|anchor| spread(anchor, &all_marks[i]))
                    .filter(|set| set.first() != set.last()),
            );
        }
        let is_plain = supports.iter().all(|support| support.kind == supports[0].kind) && sets.len() <= 4;
        if is_plain && operation.is_additive() {
            // One peak each: the narrower operand's shape is smoothed away, and its marks would only cost time.
            let core = |set: &Vec<f64>| (set[2 * set.len() / 3] - set[set.len() / 3]).abs();
            let widest = sets.iter().map(core).fold(0.0, f64::max);
            let keeps_detail = !is_smooth(&left) && !is_smooth(&right);
            sets.retain(|set| keeps_detail || core(set) > 0.3 * widest);
        }
        let corners = |ends: &dyn Fn(usize) -> [f64; 2]| -> Vec<f64> {
            ends(0)
                .into_iter()
                .flat_map(|l| ends(1).map(|r| operation.on_doubles(l, r)))
                .filter(|x| !x.is_nan())
                .collect()
        };
        let extremes =
            corners(&|i| [all_marks[i].first(), all_marks[i].last()].map(|x| x.copied().unwrap_or(f64::NAN)));
        let mut landmarks = landmarks::pool(sets);
        let (first, last) =
            (landmarks.first().copied().unwrap_or(0.0), landmarks.last().copied().unwrap_or(0.0));
        landmarks.extend(extremes.into_iter().filter(|x| !(first..=last).contains(x)));
        let ends = corners(&|i| {
            [supports[i].lower, if supports[i].upper == 0.0 { -0.0 } else { supports[i].upper }]
        });
        let mut support = Support {
            lower: ends.iter().copied().fold(f64::INFINITY, f64::min) + 0.0,
            upper: ends.iter().copied().fold(f64::NEG_INFINITY, f64::max) + 0.0,
            kind: supports[0].kind,
        };
        if operation == Operation::Ratio && supports[1].lower < 0.0 && supports[1].upper > 0.0 {
            support = Support::REAL;
        }
        let marks = [0, 1].map(|i| landmarks::sparse(&all_marks[i]));
        let (left_is_smooth, landmarks) = (is_smooth(&left), landmarks::tidy(landmarks));
        let is_light = |marks: &Vec<f64>| {
            let span = |from: usize| {
                marks.get(marks.len() - 1 - from).zip(marks.get(from)).map_or(0.0, |(a, b)| a - b)
            };
            marks.is_empty() || span(0) < 1e3 * span(marks.len() / 3)
        };
        let avoids_zero =
            |marks: &Vec<f64>| marks.first().zip(marks.last()).is_some_and(|(a, b)| a * b > 0.0);
        let is_tame = left_is_smooth
            && (is_smooth(&right) || !supports[1].is_continuous())
            && all_marks
                .iter()
                .all(|marks| is_light(marks) && (operation.is_additive() || avoids_zero(marks)));
        Ok(Self {
            has_light_tails: all_marks.iter().all(is_light) && operation != Operation::Ratio,
            table: (support.is_continuous() && !is_tame).then(OnceLock::new),
            left,
            operation,
            right,
            support,
            left_is_smooth,
            marks,
            edges,
            landmarks,
            landscape: OnceLock::new(),
        })
    }

    /// The expectations over the right operand of two functions of the matching left one and its stretch.
    fn average(&self, z: Point, f: impl Fn(Point, f64, f64) -> [f64; 2]) -> [f64; 2] {
        let at = |right: Point, ln_weight: f64| match self.operation.stretch(right) {
            stretch if stretch.is_normal() && ln_weight > f64::NEG_INFINITY => {
                f(self.operation.left_for(z, right), stretch, ln_weight)
            }
            _ => [0.0; 2],
        };
        let preimage = |&left: &f64| self.operation.right_for(z, left.into());
        let support = self.right.support();
        if !support.is_continuous() {
            let kinks: Vec<f64> =
                self.marks[0].iter().chain(&self.edges[0]).map(|x| preimage(x).get()).collect();
            return [0, 1].map(|i| self.right.expect(&|right| at(right, 0.0)[i], &kinks).unwrap_or(f64::NAN));
        }
        let zero = (!self.operation.is_additive()).then_some(Point::ZERO);
        // Far out in a heavy tail, the left operand's marks fall between doubles, and only breaks can.
        let mut fine: Vec<Point> = self.marks[0].iter().map(preimage).collect();
        let central = fine.get(fine.len() / 2..).and_then(<[Point]>::first_chunk);
        if !central.is_some_and(|[a, b]| b.minus(*a).abs() < 1e-9 * a.get().abs()) {
            fine.clear();
        }
        let breaks = self.edges[0]
            .iter()
            .map(preimage)
            .chain(self.edges[1].iter().map(|&x| x.into()))
            .chain(zero)
            .chain(fine);
        let marks = landmarks::pool([
            self.marks[0].iter().map(|x| preimage(x).get()).collect(),
            self.marks[1].clone(),
        ]);
        let mut integrand = |nodes: &Nodes, values: &mut [[f64; NODES]]| {
            for (i, (&x, ln_step)) in nodes.x.iter().zip(nodes.ln_step).enumerate() {
                [values[0][i], values[1][i]] = at(x, self.right.ln_density_at(x) + ln_step);
            }
        };
        let sums =
            Mesh::new(support.lower, support.upper, breaks, marks).graded().integrate_many(2, &mut integrand);
        sums.map_or([f64::NAN; 2], |sums| [sums[0], sums[1]])
    }

    /// The density and, if wanted, its derivative.
    fn density(&self, z: Point, with_slope: bool) -> [f64; 2] {
        self.average(z, |left, stretch, ln_weight| {
            let tangent = if with_slope {
                self.left.tangent(left)
            } else {
                Tangent { ln_density: self.left.ln_density_at(left), slope: 0.0 }
            };
            match stretch.abs() * (tangent.ln_density + ln_weight).exp() {
                0.0 => [0.0; 2],
                density => [density, density * stretch * tangent.slope],
            }
        })
    }

    /// Beyond every landmark an integral can be out of reach, and there is no mass to speak of.
    fn is_remote(&self, z: Point) -> bool {
        self.landmarks.first().is_some_and(|&first| z < first.into())
            || self.landmarks.last().is_some_and(|&last| z > last.into())
    }

    /// Remote, with no break or bound further out.
    fn is_far_out(&self, z: Point) -> bool {
        let is_low = self.landmarks.first().is_some_and(|&first| z < first.into());
        let edges = || self.breaks().into_iter().chain([self.support.lower, self.support.upper]);
        self.is_remote(z) && edges().all(|edge| edge.is_infinite() || (z < edge.into()) == is_low)
    }

    fn integrated(&self, z: Point, with_slope: bool) -> Tangent {
        match self.density(z, with_slope) {
            [density, _] if density == 0.0 || (density.is_nan() && self.is_remote(z)) => Tangent::OUTSIDE,
            [density, slope] => Tangent { ln_density: density.ln(), slope: slope / density },
        }
    }

    /// The mean and sd of the right operand as it enters: for a ratio, of its reciprocal.
    fn right_moments(&self) -> Result<(Option<f64>, Option<f64>)> {
        if self.operation != Operation::Ratio {
            return Ok((self.right.mean()?, self.right.sd()?));
        }
        let mean = Some(expect_function(&self.right, &|x| 1.0 / x)?).filter(|mean| !mean.is_nan());
        Ok((mean, crate::numeric::expectation::sd(&self.right, &|x| 1.0 / x, mean)?))
    }
}

impl Univariate for Convolution {
    in_doubles!();
    quantiles_from_landmarks!();
    cached_landscape!();

    fn support(&self) -> Support {
        self.support
    }

    fn ln_density_at(&self, z: Point) -> f64 {
        // A table ends in a power law, which would make a light tail's moments infinite.
        let is_direct = self.table.is_none() || (self.has_light_tails && self.is_far_out(z));
        if is_direct && self.support.holds(z) { self.integrated(z, false) } else { self.tangent(z) }
            .ln_density
    }

    fn tangent(&self, z: Point) -> Tangent {
        let tabulate = || {
            let breaks = self.breaks().into_iter().map(Point::from);
            let mesh =
                Mesh::new(self.support.lower, self.support.upper, breaks, landmarks::sparse(&self.landmarks));
            Tabulated::new(&mesh.graded(), &|z| self.density(z, false)[0].ln())
        };
        match self.table.as_ref().map(|table| table.get_or_init(tabulate)) {
            _ if !self.support.holds(z) => Tangent::OUTSIDE,
            Some(Ok(table)) => table.tangent(z),
            Some(Err(_)) => Tangent { ln_density: f64::NAN, slope: 0.0 },
            None => self.integrated(z, self.support.is_continuous()),
        }
    }

    fn tails(&self, z: Point) -> Tails {
        if z < self.support.lower.into() {
            return Tails::BEFORE;
        } else if z >= self.support.upper.into() {
            return Tails::AFTER;
        }
        let [below, above] = self.average(z, |left, stretch, ln_weight| {
            let weight = ln_weight.exp();
            let tails = if weight == 0.0 { Tails::BEFORE } else { self.left.tails(left) };
            if stretch > 0.0 {
                [weight * tails.below, weight * tails.above]
            } else {
                [weight * tails.above, weight * tails.below]
            }
        });
        if below.is_nan() && self.is_remote(z) {
            return if z < self.landmarks[0].into() { Tails::BEFORE } else { Tails::AFTER };
        }
        Tails { below: below / (below + above), above: above / (below + above) }
    }

    fn mean(&self) -> Result<Option<f64>> {
        let operation = if self.operation == Operation::Ratio { Operation::Product } else { self.operation };
        let both = self.left.mean()?.zip(self.right_moments()?.0);
        let changes_sign = self.support.lower < 0.0 && self.support.upper > 0.0 && !operation.is_additive();
        Ok(both
            .map(|(l, r)| operation.on_doubles(l, r))
            .filter(|mean| mean.is_finite() || (mean.is_infinite() && !changes_sign)))
    }

    fn sd(&self) -> Result<Option<f64>> {
        let (Some(right_mean), Some(right_sd)) = self.right_moments()? else { return Ok(None) };
        Ok(self.left.mean()?.zip(self.left.sd()?).map(|(mean, sd)| {
            if self.operation.is_additive() {
                sd.hypot(right_sd)
            } else {
                (sd * right_sd).hypot(sd * right_mean).hypot(mean * right_sd)
            }
        }))
    }

    fn landmarks(&self) -> Vec<f64> {
        self.landmarks.clone()
    }

    fn breaks(&self) -> Vec<f64> {
        let smooths = self.left_is_smooth && self.operation.is_additive();
        let mut rights = self.edges[1].clone();
        if !self.right.support().is_continuous() && self.support.is_continuous() && !smooths {
            rights = Atoms::list(&self.right)
                .unwrap_or_default()
                .into_iter()
                .filter(|atom| atom.1 > 1e-18)
                .map(|atom| atom.0)
                .collect();
        }
        let pairs =
            self.edges[0].iter().flat_map(|&l| rights.iter().map(move |&r| self.operation.on_doubles(l, r)));
        let zero = (!self.operation.is_additive() && self.table.is_some()).then_some(0.0);
        let inside = |x: &f64| self.support.lower < *x && *x < self.support.upper;
        landmarks::tidy(pairs.filter(|_| !smooths).chain(zero).filter(inside).collect())
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut crate::simulate::Generator) -> Result<f64> {
        Ok(self.operation.on_doubles(self.left.draw(generator)?, self.right.draw(generator)?))
    }
}
