//! The options that every command shares.

use credint_core::Mass;
use credint_core::plumbing::check;
use credint_core::simulate::Seed;

use super::Simulation;
use crate::args::{Format, Output};
use crate::error::{Error, Result, refuse};
use crate::plot::PlotFile;
use crate::syntax::{option_number, split_list};

const MOST_MASSES: usize = 1000;
const USUAL_DRAWS: usize = 200_000;

pub struct Settings {
    /// At least one.
    pub masses: Vec<Mass>,
    pub simulation: Simulation,
    pub format: Format,
    pub digits: Option<usize>,
    pub plot: bool,
    pub plot_file: Option<PlotFile>,
    pub is_strict: bool,
}

impl Settings {
    pub fn parse(output: &Output) -> Result<Self> {
        let masses: Vec<Mass> =
            output.mass.iter().flat_map(|list| split_list(list, ',')).map(mass).collect::<Result<_>>()?;
        if masses.len() > MOST_MASSES {
            refuse!("--mass has more than the limit of {MOST_MASSES} values");
        }
        let count = output.simulate.as_deref().map(draws).transpose()?;
        Ok(Self {
            masses,
            simulation: Simulation {
                count: count.unwrap_or(USUAL_DRAWS),
                seed: Seed(output.seed),
                is_forced: count.is_some(),
            },
            format: output.format,
            digits: output.digits.map(usize::from),
            plot: output.plot,
            plot_file: output.plot_file.as_deref().map(PlotFile::new).transpose()?,
            is_strict: output.strict,
        })
    }

    pub fn wants_plot(&self) -> bool {
        self.plot || self.plot_file.is_some()
    }
}

fn mass(text: &str) -> Result<Mass> {
    let value = option_number("--mass", text)?;
    let hint = if value > 1.0 && value < 100.0 {
        format!("; for a percentage write {text}%")
    } else {
        String::new()
    };
    Mass::new(value).map_err(|error| Error::input(format!("--mass: {error}{hint}")))
}

fn draws(text: &str) -> Result<usize> {
    let count = option_number("--simulate", text)?;
    let is_valid = (2.0..=1e7).contains(&count) && count.fract() == 0.0;
    Ok(check::that(is_valid, "--simulate", count, "a whole number from 2 to the limit of 10000000")? as usize)
}
