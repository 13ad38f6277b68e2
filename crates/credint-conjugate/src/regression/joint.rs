//! Joint draws from a linear fit.

use std::fmt::Debug;

use credint_core::simulate::{Generator, Joint, Seed};
use credint_core::{Error, Normal, Result, SharedUnivariate, Univariate};
use nalgebra::DVector;

use super::frame::Quantity;
use super::linear::{LinearFit, Resolved};

impl LinearFit {
    /// Joint draws of these quantities, which are its parts in order.
    pub fn joint(self, quantities: Vec<Quantity>) -> impl Joint + Debug + Send + Sync {
        JointOfFit { fit: self, quantities }
    }
}

#[derive(Debug)]
struct JointOfFit {
    fit: LinearFit,
    quantities: Vec<Quantity>,
}

impl JointOfFit {
    fn column(&self, part: usize, seed: Seed) -> Result<Column> {
        let Some(quantity) = self.quantities.get(part) else {
            return Err(Error::Mismatch(format!("there is no quantity {part}")));
        };
        Ok(Column {
            quantity: self.fit.resolve(quantity)?,
            generator: seed.stream(part).generator(),
            values: Vec::new(),
        })
    }
}

impl Joint for JointOfFit {
    fn columns(&self, parts: &[usize], count: usize, seed: Seed) -> Result<Vec<Vec<f64>>> {
        let mut columns = parts.iter().map(|&part| self.column(part, seed)).collect::<Result<Vec<_>>>()?;
        let mut parameters = Parameters::new(&self.fit)?;
        let mut generator = seed.generator();
        for column in &mut columns {
            column.values.reserve_exact(count);
        }
        for _ in 0..count {
            parameters.redraw(&mut generator)?;
            for column in &mut columns {
                column.push(&parameters)?;
            }
        }
        Ok(columns.into_iter().map(|column| column.values).collect())
    }
}

/// One draw of everything that the quantities share.
struct Parameters<'a> {
    fit: &'a LinearFit,
    /// None where the sd is known.
    noise: Option<SharedUnivariate>,
    standard: Normal,
    sd: f64,
    seen: DVector<f64>,
    unseen: DVector<f64>,
    /// The mean response at the predictors' means.
    level: f64,
}

impl<'a> Parameters<'a> {
    fn new(fit: &'a LinearFit) -> Result<Self> {
        Ok(Self {
            fit,
            noise: fit.noise_posterior().ok(),
            standard: Normal::new(0.0, 1.0)?,
            sd: fit.known_sd().unwrap_or(f64::NAN),
            seen: DVector::zeros(fit.seen_count()),
            unseen: DVector::zeros(fit.unseen_count()),
            level: f64::NAN,
        })
    }

    fn redraw(&mut self, generator: &mut Generator) -> Result<()> {
        if let Some(noise) = &self.noise {
            self.sd = noise.draw(generator)?;
        }
        for (value, coordinate) in self.seen.iter_mut().zip(self.fit.coordinates(self.sd)) {
            *value = coordinate.mean + coordinate.sd * self.standard.draw(generator)?;
        }
        for value in self.unseen.iter_mut() {
            *value = self.standard.draw(generator)?;
        }
        let frame = &self.fit.frame;
        self.level = frame.response_mean + self.sd / frame.rows.sqrt() * self.standard.draw(generator)?;
        Ok(())
    }
}

/// One quantity's draws so far.
struct Column {
    /// None for the sd.
    quantity: Option<Resolved>,
    /// A new observation's error has its own stream, so that a column does not depend on which others are drawn.
    generator: Generator,
    values: Vec<f64>,
}

impl Column {
    fn push(&mut self, drawn: &Parameters<'_>) -> Result<()> {
        let value = match &self.quantity {
            None => drawn.sd,
            Some(weights) => {
                let of_slopes = weights.seen.dot(&drawn.seen) + weights.unseen.dot(&drawn.unseen);
                let error = weights.noise * drawn.sd * drawn.standard.draw(&mut self.generator)?;
                of_slopes + weights.level * drawn.level + error
            }
        };
        self.values.push(value);
        Ok(())
    }
}
