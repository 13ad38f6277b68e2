//! The posteriors of one part, and what can be computed from several of them.

use std::collections::HashMap;

use credint_core::draws::Probability;

use super::exact::{self, Reduced};
use super::probability::by_draws;
use crate::error::{Error, ErrorKind, Result};
use crate::exec::Exec;
use crate::grammar::apply::apply;
use crate::grammar::parser::Syntax;
use crate::grammar::term::Term;
use crate::method::Method;
use crate::names::{self, Miss, suggestion};
use crate::part::{Part, by_part, unless_all_fail};
use crate::posterior::{Body, Posterior, Role, Stream};
use crate::refuse;
use crate::sampled::Sampled;
use crate::setting::SIMULATE;
use crate::simulation::{MOST_VALUES, Simulation};
use crate::text::excerpt;
use crate::transform::{or_simulated, unsaturated};

/// The most operators and operands of a derived expression, once those that it builds on are written out.
const MOST_PIECES: usize = 6000;

pub(crate) struct World {
    pub part: Part,
    /// The source's, followed by those derived from them.
    pub posteriors: Vec<Posterior>,
    /// Each derived posterior in terms of the source's, by its position. That is what keeps their dependence.
    terms: HashMap<usize, Term>,
    /// The draws that have been needed so far.
    drawn: HashMap<usize, Sampled>,
    simulation: Simulation,
    /// How many parts the run has.
    parts: usize,
    exec: Exec,
}

/// `question` of each part, with the parts shared among the threads.
pub(super) fn in_each<T: Send>(
    worlds: &mut [World],
    question: impl Fn(&mut World) -> Result<T> + Sync,
) -> Result<Vec<Result<T>>> {
    let Some(exec) = worlds.first().map(|world| world.exec.clone()) else { return Ok(Vec::new()) };
    let answers = exec.map(worlds, |world| match question(world) {
        Err(error) if matches!(error.kind(), ErrorKind::Limit | ErrorKind::Cancelled) => Err(error),
        answer => Ok(answer),
    })?;
    unless_all_fail(answers)
}

impl World {
    /// A world for each part, in order of first appearance.
    pub fn split(posteriors: Vec<Posterior>, simulation: Simulation, exec: &Exec) -> Vec<Self> {
        let by_part = by_part(posteriors, |posterior| &posterior.part);
        let parts = by_part.len();
        let world = |(part, posteriors)| Self {
            part,
            posteriors,
            terms: HashMap::new(),
            drawn: HashMap::new(),
            simulation,
            parts,
            exec: exec.clone(),
        };
        by_part.into_iter().map(world).collect()
    }

    /// A world of stand-ins for these posteriors that keep their order, if a transform has rounded it away.
    pub(super) fn unsaturated(&self, indices: &[usize]) -> Option<Self> {
        let posteriors =
            indices.iter().map(|&index| unsaturated(&self.posteriors[index])).collect::<Option<_>>()?;
        let (part, exec) = (self.part.clone(), self.exec.clone());
        Some(Self { part, posteriors, terms: HashMap::new(), drawn: HashMap::new(), exec, ..*self })
    }

    /// The position of the posterior with this bare name. The error says what to try.
    pub(super) fn find(&self, name: &str) -> Result<usize, String> {
        let known = self.posteriors.iter().map(Posterior::bare_name);
        names::find(name, known.clone()).map_err(|miss| match miss {
            Miss::Ambiguous(..) => "several posteriors have that name".into(),
            Miss::Unknown if self.part.is_whole() => suggestion(name, known),
            Miss::Unknown => format!("names are looked up inside each part: {}", suggestion(name, known)),
        })
    }

    /// An expression in terms of the source's posteriors.
    pub(super) fn term(&self, syntax: &Syntax) -> Result<Term> {
        let mut pieces = 0;
        let term = syntax.term(&syntax.root, &mut |name, text| {
            let index = self.find(name)?;
            if text.is_some() {
                return Err("a posterior is not text".into());
            }
            // Past the limit the term is thrown away, so nothing more is copied into it.
            let written_out = self.terms.get(&index).filter(|_| pieces <= MOST_PIECES);
            let term = written_out.cloned().unwrap_or(Term::Variable(index));
            pieces += term.parts().count();
            Ok(term)
        })?;
        if pieces > MOST_PIECES {
            refuse!(
                Limit,
                "written out in the source's posteriors, the expression has more than the limit of {MOST_PIECES} parts"
            );
        }
        Ok(term)
    }

    /// A posterior's draws, if some question has needed them.
    pub(super) fn drawn(&self, index: usize) -> Option<&Sampled> {
        self.drawn.get(&index)
    }

    /// The draws of the source's posteriors at these ascending positions.
    pub(super) fn columns(&mut self, indices: &[usize]) -> Result<Vec<&Sampled>> {
        let lacking: Vec<usize> =
            indices.iter().copied().filter(|index| !self.drawn.contains_key(index)).collect();
        let posteriors: Vec<&Posterior> = lacking.iter().map(|&index| &self.posteriors[index]).collect();
        let simulated =
            self.parts * posteriors.iter().filter(|each| matches!(each.body, Body::Distribution(_))).count();
        if simulated * self.simulation.count > MOST_VALUES {
            let fewer = MOST_VALUES / simulated;
            refuse!(
                Limit,
                "simulating {simulated} posteriors passes the limit of {MOST_VALUES} values; give {SIMULATE} {fewer} or less"
            );
        }
        // Several parts keep the threads busy already.
        let exec = if self.parts > 1 { self.exec.clone().with_threads(1) } else { self.exec.clone() };
        let columns = self.simulation.together(&posteriors, &exec)?;
        self.drawn.extend(lacking.into_iter().zip(columns));
        Ok(indices.iter().map(|index| &self.drawn[index]).collect())
    }

    /// The columns that a term needs, and the term in positions among them.
    fn on_columns(&mut self, term: &Term) -> Result<(Vec<&Sampled>, Term)> {
        let variables = term.variables();
        // A constant still needs some column, for its length and its chains.
        let needed = if variables.is_empty() { &[0] } else { &variables[..] };
        Ok((self.columns(needed)?, term.among(&variables)))
    }

    /// Adds a posterior that is not an arm.
    pub(super) fn add(&mut self, name: String, body: Body, method: Method) {
        let posterior = Posterior::new(name, body, method, Stream(self.posteriors.len()));
        self.posteriors.push(Posterior { role: Role::Secondary, part: self.part.clone(), ..posterior });
    }

    /// Adds the posterior of a term: exact where that can be had, and otherwise from draws.
    pub(super) fn derive(&mut self, name: String, term: Term) -> Result<()> {
        let (body, method) = self.body_of(&term)?;
        self.terms.insert(self.posteriors.len(), term);
        self.add(name, body, method);
        Ok(())
    }

    fn body_of(&mut self, term: &Term) -> Result<(Body, Method)> {
        let variables = term.variables();
        let sources = variables.iter().map(|&index| &self.posteriors[index]);
        let roughest = sources.clone().map(|source| source.method).max().unwrap_or(self.posteriors[0].method);
        if let Some(lacking) = sources.clone().find(|source| source.is_missing()) {
            let error = Error::new(ErrorKind::Data, format!("it needs `{}`", excerpt(lacking.bare_name())));
            return Ok((Body::Missing(error), roughest));
        }
        let exact = exact::reduce(term, &self.posteriors)
            .and_then(|reduced| reduced.map(|Reduced { base, outer }| apply(base, &outer, None)).transpose());
        if let Some(exact) = or_simulated(exact).transpose() {
            let method = if variables.len() > 1 { Method::Quadrature } else { roughest };
            return Ok((exact.map_err(Error::from).into(), method));
        }
        let (columns, term) = self.on_columns(term)?;
        Ok((Body::Draws(Sampled::computed(&term, &columns).into()), roughest.max(Method::Simulation)))
    }

    /// The probability of an event in terms of the source's posteriors.
    pub(super) fn probability(&mut self, event: &Term) -> Result<Probability> {
        let variables = event.variables();
        let is_order = matches!(event, Term::Binary(operator, left, right)
            if operator.is_comparison() && matches!((&**left, &**right), (Term::Variable(_), Term::Variable(_))));
        match is_order.then(|| self.unsaturated(&variables)).flatten() {
            Some(mut stand_ins) => stand_ins.plain_probability(&event.among(&variables)),
            None => self.plain_probability(event),
        }
    }

    fn plain_probability(&mut self, event: &Term) -> Result<Probability> {
        if let Some(exact) = or_simulated(exact::probability(event, &self.posteriors))? {
            return Ok(exact.into());
        }
        let (columns, event) = self.on_columns(event)?;
        by_draws(&columns, &event)
    }
}
