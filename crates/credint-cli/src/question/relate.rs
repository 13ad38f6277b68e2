//! The questions across posteriors: `--compare`, `--derive`, and events with names.

use std::collections::{HashMap, HashSet};

use credint_core::Univariate;
use credint_core::draws::Probability;
use credint_decide::{Arm, Goal, compare, expected_losses};

use super::exact::{self, apply, or_simulated};
use super::{Event, Questions, Simulation, arms, event, row};
use crate::column::Column;
use crate::error::{Error, Result, excerpt, refuse, suggestion};
use crate::posterior::{Body, Method, Posterior, Role};
use crate::report::{Comparison, Relations};
use crate::syntax::{Operator, Syntax, Term};

const MOST_ARMS: usize = 1000;
/// The most parts of a derived expression, once those that it builds on are written out.
const MOST_PARTS: usize = 6000;

/// Whether two names are the same but for letter case and spaces.
pub fn is_same_name(a: &str, b: &str) -> bool {
    let folded = |name| str::chars(name).filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase);
    folded(a).eq(folded(b))
}

/// A term with each variable replaced by its position among the ascending `variables`.
fn among(term: &Term, variables: &[usize]) -> Term {
    term.substituted(&|index| Term::Variable(variables.partition_point(|&known| known < index)))
}

/// The source's posteriors, followed by those derived from them.
struct World<'a> {
    posteriors: &'a mut Vec<Posterior>,
    /// Each derived posterior in terms of the source's, by its position. That is what keeps their dependence.
    terms: HashMap<usize, Term>,
    columns: HashMap<usize, Column>,
    simulation: Simulation,
}

/// Answers the questions across `posteriors`, and appends the derived ones.
pub fn relate(questions: &mut Questions, posteriors: &mut Vec<Posterior>) -> Result<Relations> {
    let mut world = World::new(posteriors, questions.settings.simulation);
    let comparison = questions.compare.map(|goal| world.compare(goal, questions.baseline.as_deref()));
    let mut relations = Relations {
        comparison: comparison.transpose().map_err(|error| error.within("--compare"))?,
        ..Relations::default()
    };
    for (name, syntax) in &questions.derived {
        if world.posteriors.iter().any(|posterior| posterior.name == *name) {
            refuse!("--derive: there is already a posterior named `{}`", excerpt(name));
        }
        let derived = world.term(syntax).and_then(|term| world.derive(name.clone(), term));
        derived.map_err(|error| error.within(format!("--derive {}", excerpt(name))))?;
    }
    for syntax in &questions.named_events {
        let is_unknown = |name: &&str| world.find(name).is_err();
        match Event::about_x(syntax) {
            Ok(event) if syntax.root.names().iter().all(is_unknown) => questions.events.push(event),
            _ => {
                let term = world.term(syntax).and_then(|term| event::checked(syntax, term));
                let term = term.map_err(|error| error.within("--prob"))?;
                let probability = match world.probability(&term) {
                    Ok(probability) => Some(probability),
                    Err(error) if world.is_about_distributions(&term) => {
                        relations.warnings.push(format!(
                            "no answer for P({}): {}",
                            excerpt(&syntax.text),
                            error.message()
                        ));
                        None
                    }
                    Err(error) => return Err(error.within("--prob")),
                };
                relations.events.push((syntax.text.clone(), probability));
            }
        }
    }
    Ok(relations)
}

impl<'a> World<'a> {
    fn new(posteriors: &'a mut Vec<Posterior>, simulation: Simulation) -> Self {
        Self { posteriors, terms: HashMap::new(), columns: HashMap::new(), simulation }
    }

    /// Stand-ins for these posteriors that keep their order where a transform has rounded it away.
    fn unsaturated(&self, indices: &[usize]) -> Option<Vec<Posterior>> {
        indices.iter().map(|&index| row::unsaturated(&self.posteriors[index])).collect()
    }

    /// The error says what to try.
    fn find(&self, name: &str) -> Result<usize, String> {
        let matching = |is_match: &dyn Fn(&str) -> bool| {
            (0..self.posteriors.len())
                .filter(|&i| is_match(&self.posteriors[i].name))
                .take(2)
                .collect::<Vec<_>>()
        };
        let exact = matching(&|known| known == name);
        match if exact.is_empty() { matching(&|known| is_same_name(known, name)) } else { exact }[..] {
            [index] => Ok(index),
            [_, _] => Err("several posteriors have that name".into()),
            _ => Err(suggestion(name, self.posteriors.iter().map(|posterior| posterior.name.as_str()))),
        }
    }

    fn term(&self, syntax: &Syntax) -> Result<Term> {
        let mut parts = 0;
        let term = syntax.term(&syntax.root, &mut |name, text| {
            let index = self.find(name).and_then(|index| {
                if text.is_some() { Err("a posterior is not text".into()) } else { Ok(index) }
            })?;
            let term = self
                .terms
                .get(&index)
                .filter(|_| parts <= MOST_PARTS)
                .cloned()
                .unwrap_or(Term::Variable(index));
            parts += term.parts().count();
            Ok(term)
        })?;
        if parts > MOST_PARTS {
            refuse!(
                "written out in the source's posteriors, the expression has more than the limit of {MOST_PARTS} parts"
            );
        }
        Ok(term)
    }

    /// The draws of the source's posteriors at these ascending positions.
    fn columns(&mut self, indices: &[usize]) -> Result<Vec<&Column>> {
        let missing: Vec<usize> =
            indices.iter().copied().filter(|index| !self.columns.contains_key(index)).collect();
        let drawn = self
            .simulation
            .together(&missing.iter().map(|&index| &self.posteriors[index]).collect::<Vec<_>>())?;
        self.columns.extend(missing.into_iter().zip(drawn));
        Ok(indices.iter().map(|index| &self.columns[index]).collect())
    }

    /// The columns that a term needs, and the term in positions among them.
    fn on_columns(&mut self, term: &Term) -> Result<(Vec<&Column>, Term)> {
        let variables = term.variables();
        let term = among(term, &variables);
        Ok((self.columns(if variables.is_empty() { &[0] } else { &variables })?, term))
    }

    fn derive(&mut self, name: String, term: Term) -> Result<()> {
        let (variables, position) = (term.variables(), self.posteriors.len());
        let roughest = variables
            .iter()
            .map(|&index| self.posteriors[index].method)
            .max()
            .unwrap_or(self.posteriors[0].method);
        let reduced = exact::reduce(&term, self.posteriors);
        let exact = or_simulated(
            reduced.and_then(|reduced| reduced.map(|(base, outer)| apply(base, &outer, None)).transpose()),
        );
        let exact_method = if variables.len() > 1 { Method::Quadrature } else { roughest };
        let lacking =
            variables.iter().map(|&index| &self.posteriors[index]).find(|source| source.is_missing());
        let (body, method) = match (exact, lacking) {
            (_, Some(source)) => {
                (Body::Missing(Error::input(format!("it needs `{}`", excerpt(&source.name)))), roughest)
            }
            (Err(error), _) => (Body::Missing(error.into()), exact_method),
            (Ok(Some(exact)), _) => (Body::Distribution(exact), exact_method),
            (Ok(None), _) => {
                let (columns, term) = self.on_columns(&term)?;
                (Body::Draws(Column::computed(&term, &columns).into()), roughest.max(Method::Simulation))
            }
        };
        self.posteriors
            .push(Posterior { role: Role::Secondary, ..Posterior::new(name, body, method, position) });
        self.terms.insert(position, term);
        Ok(())
    }

    /// Whether a failure would be the question's own, and not a fault in some draws or a limit on simulating them.
    fn is_about_distributions(&self, term: &Term) -> bool {
        let mut sources = term.variables().into_iter().map(|index| &self.posteriors[index]);
        sources.all(|source| source.exact().is_some() || source.is_missing())
    }

    fn probability(&mut self, event: &Term) -> Result<Probability> {
        let variables = event.variables();
        let is_order = matches!(event, Term::Binary(operator, left, right)
            if operator.is_comparison() && matches!((&**left, &**right), (Term::Variable(_), Term::Variable(_))));
        match is_order.then(|| self.unsaturated(&variables)).flatten() {
            Some(mut stand_ins) => {
                World::new(&mut stand_ins, self.simulation).plain_probability(&among(event, &variables))
            }
            None => self.plain_probability(event),
        }
    }

    fn plain_probability(&mut self, event: &Term) -> Result<Probability> {
        if let Some(exact) = or_simulated(exact::probability(event, self.posteriors))? {
            return Ok(exact.into());
        }
        let (columns, event) = self.on_columns(event)?;
        event::by_draws(&columns, &event)
    }

    fn compare(&mut self, goal: Goal, baseline: Option<&str>) -> Result<Comparison> {
        let (left_out, arms): (Vec<usize>, Vec<usize>) = (0..self.posteriors.len())
            .filter(|&i| self.posteriors[i].role == Role::Main)
            .partition(|&i| self.posteriors[i].is_missing());
        if let Some(&first) = left_out.first().filter(|_| arms.len() < 2) {
            self.posteriors[first].check_present()?;
        }
        if !(2..=MOST_ARMS).contains(&arms.len()) {
            refuse!("it needs from 2 to {MOST_ARMS} posteriors, but has {}", arms.len());
        }
        // A group's name stands for its mean.
        let found = baseline
            .map(|name| self.find(name).or_else(|hint| self.find(&format!("{name}.mean")).map_err(|_| hint)));
        found.iter().flatten().try_for_each(|&index| self.posteriors[index].check_present())?;
        let baseline = match found.unwrap_or(Ok(arms[0])) {
            Ok(index) if arms.contains(&index) => index,
            found => refuse!(
                "the baseline `{}` is not one of the arms; {}",
                excerpt(baseline.unwrap_or_default()),
                found.err().unwrap_or("choose a mean".into())
            ),
        };
        let names: Vec<String> = arms.iter().map(|&i| self.posteriors[i].name.clone()).collect();
        let position = arms.partition_point(|&i| i < baseline);
        let standings = match self.unsaturated(&arms) {
            None => self.standings(&arms, position, goal)?,
            Some(mut stand_ins) => {
                let all: Vec<usize> = (0..arms.len()).collect();
                let ranked = World::new(&mut stand_ins, self.simulation).standings(&all, position, goal)?;
                self.with_own_losses(ranked, &arms, position, goal)?
            }
        };
        let (base, mut has_lift) = (self.posteriors[baseline].name.clone(), false);
        let divides = self.is_positive(baseline, false)?;
        for (&arm, name) in arms.iter().zip(&names).filter(|(arm, _)| **arm != baseline) {
            let with_base = |operator| Term::binary(operator, Term::Variable(arm), Term::Variable(baseline));
            self.derive(format!("{name}-{base}"), with_base(Operator::Subtract))?;
            if divides && self.is_positive(arm, true)? {
                has_lift = true;
                self.derive(
                    format!("{name}/{base}-1"),
                    Term::binary(Operator::Subtract, with_base(Operator::Divide), Term::Constant(1.0)),
                )?;
            }
        }
        let left_out = left_out.into_iter().map(|i| self.posteriors[i].name.clone()).collect();
        Ok(Comparison {
            goal,
            baseline: base,
            left_out,
            arms: names.into_iter().zip(standings).collect(),
            has_lift,
        })
    }

    /// The arms' distributions, if they are exact and independent.
    fn independent(&self, arms: &[usize]) -> Option<Vec<&dyn Univariate>> {
        let streams: HashSet<usize> = arms.iter().map(|&i| self.posteriors[i].link.stream).collect();
        let exact: Option<Vec<_>> = arms.iter().map(|&i| Some(&**self.posteriors[i].exact()? as _)).collect();
        exact.filter(|_| streams.len() == arms.len())
    }

    /// `baseline` is a position among the arms.
    fn standings(&mut self, arms: &[usize], baseline: usize, goal: Goal) -> Result<Vec<Arm>> {
        if let Some(exact) = self.independent(arms) {
            return compare(&exact, goal).map_err(|error| match error {
                credint_core::Error::NeedsDraws => {
                    Error::input("a count has more values than the limit of 5 million; add --simulate 200000")
                }
                other => other.into(),
            });
        }
        let names: Vec<String> = arms.iter().map(|&i| self.posteriors[i].name.clone()).collect();
        arms::by_draws(&self.columns(arms)?, &names, baseline, goal)
    }

    /// The standings of the arms' stand-ins, with the expected losses of the arms themselves.
    fn with_own_losses(
        &mut self,
        ranked: Vec<Arm>,
        arms: &[usize],
        baseline: usize,
        goal: Goal,
    ) -> Result<Vec<Arm>> {
        let losses: Vec<(f64, Option<f64>)> = match self.independent(arms) {
            Some(exact) => expected_losses(&exact, goal)?.into_iter().map(|loss| (loss, None)).collect(),
            None => {
                let own = self.standings(arms, baseline, goal)?;
                own.iter().map(|arm| (arm.expected_loss, arm.loss_error)).collect()
            }
        };
        let arm = |(ranked, (expected_loss, loss_error))| Arm { expected_loss, loss_error, ..ranked };
        Ok(ranked.into_iter().zip(losses).map(arm).collect())
    }

    /// Whether a posterior is certainly above zero, or with `or_zero` not below it.
    fn is_positive(&self, index: usize, or_zero: bool) -> Result<bool> {
        let passes = |least: f64| least > 0.0 || (or_zero && least == 0.0);
        let column = self.columns.get(&index);
        let is_drawn = match column.filter(|_| self.posteriors[index].exact().is_none()) {
            // A draw that has rounded to zero is still above it.
            Some(column) => {
                let is_above =
                    |(row, &value): (usize, &f64)| passes(value) || column.jet(row).step().get() > 0.0;
                !column.is_angle() && column.values()?.iter().enumerate().all(is_above)
            }
            None => true,
        };
        let support = self.posteriors[index].exact().map(|exact| exact.support());
        Ok(is_drawn
            && support.is_none_or(|support| {
                passes(support.lower) || (support.lower == 0.0 && support.is_continuous())
            }))
    }
}
