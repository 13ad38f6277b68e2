//! One table of draws: what wrote it, and its variables' names.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use credint::frame::Frame;
use credint::text::excerpt;
use credint::{Exec, Result, Rows, Run, Weighting, refuse};

use super::getdist::{LEADING_COLUMNS, ParamNames};
use super::stan::{self, Settings};
use crate::read::bytes::Opened;
use crate::read::kind::Kind;
use crate::read::open;
use crate::read::options::{Header, Options, Purpose, Separator};
use crate::read::text::{Ending, TextTable};
use crate::read::totals::without_totals;

/// What Tracer drops from BEAST's logs, and MrBayes' `sump` from its own.
const BEAST_BURNIN: f64 = 0.1;
const MRBAYES_BURNIN: f64 = 0.25;
/// Where R's posterior package keeps importance weights.
const R_LOG_WEIGHTS: &str = ".log_weight";

/// The program that wrote a table.
pub(super) enum Format {
    Stan(Settings),
    Beast,
    MrBayes,
    RevBayes,
    Cobaya,
    GetDist,
    Unknown,
}

impl Format {
    pub fn stan(&self) -> Option<&Settings> {
        if let Self::Stan(settings) = self { Some(settings) } else { None }
    }

    /// From the text above a table, and its names.
    fn of(preamble: &str, fields: &[String]) -> Self {
        let starts_with =
            |names: &[&str]| fields.len() > names.len() && fields.iter().zip(names).all(|(a, b)| a == b);
        let has_beast_counter = starts_with(&["Sample"]) || starts_with(&["state"]);
        let has_beast_column = fields.iter().any(|name| ["posterior", "joint"].contains(&name.as_str()));
        if let Some(settings) = Settings::of(preamble) {
            Self::Stan(settings)
        } else if has_beast_counter && (has_beast_column || preamble.to_lowercase().contains("beast")) {
            Self::Beast
        } else if starts_with(&["Gen"])
            && (preamble.contains("[ID:") || fields[1].eq_ignore_ascii_case("lnl"))
        {
            Self::MrBayes
        } else if starts_with(&["Iteration", "Replicate_ID"]) || starts_with(&["Iteration", "Posterior"]) {
            Self::RevBayes
        } else if starts_with(&LEADING_COLUMNS) {
            Self::Cobaya
        } else {
            Self::Unknown
        }
    }
}

pub(super) struct File {
    pub frame: Box<dyn Frame>,
    pub names: Vec<String>,
    pub format: Format,
    /// Set once it has been read, if it does not end with a whole line.
    pub ending: Arc<OnceLock<Ending>>,
}

impl File {
    pub fn open(path: &Path, opened: Opened, options: &Options, exec: &Exec) -> Result<Self> {
        let ending = Arc::default();
        if opened.kind != Kind::Text {
            let frame = open::frame(opened, options, &Purpose::default(), exec)?;
            let format = Format::of("", &frame.schema().fields);
            return Ok(Self { names: names_of(&*frame, &format, options), frame, format, ending });
        }
        open::check_options(&opened, options)?;
        let param_names = if options.header.is_none() { ParamNames::beside(path)? } else { None };
        // MontePython has both spaces and tabs between its columns.
        let bare =
            Options { header: Some(Header::None), separator: Some(Separator::Blanks(1)), ..options.clone() };
        let mut table = TextTable::new(opened, if param_names.is_some() { &bare } else { options })?;
        table.ending = Some(Arc::clone(&ending));
        let schema = table.schema();
        let (format, names) = match param_names {
            Some(names) => (Format::GetDist, names.of_columns(&schema.name, schema.fields.len())?),
            None => {
                let format = Format::of(&table.preamble, &schema.fields);
                let names = names_of(&table, &format, options);
                (format, names)
            }
        };
        let frame = match &format {
            Format::Unknown => without_totals(table, options),
            Format::Stan(settings) => {
                settings.check_holds_draws(schema)?;
                Box::new(table)
            }
            _ => Box::new(table),
        };
        Ok(Self { frame, names, format, ending })
    }

    pub fn name(&self) -> &str {
        &self.frame.schema().name
    }

    /// A run with no draws yet, and all that the format says of them.
    pub fn empty_run(&self) -> Run {
        let run = Run { all_names: self.names.clone(), ..Run::default() };
        let chains = |format, usual_burnin| Run {
            format,
            rows: Some(Rows::Chain),
            has_only_variables: true,
            usual_burnin,
            ..run.clone()
        };
        let repeats = Some(Weighting::Repeats(LEADING_COLUMNS[0].into()));
        match &self.format {
            Format::Stan(settings) => {
                Run { format: settings.format, rows: Some(settings.rows), has_only_variables: true, ..run }
            }
            Format::Beast => chains("BEAST", Some(BEAST_BURNIN)),
            Format::MrBayes => chains("MrBayes", Some(MRBAYES_BURNIN)),
            Format::RevBayes => chains("RevBayes", None),
            // Nested samplers write these two formats as well.
            Format::Cobaya => Run { format: "Cobaya", weighting: repeats, ..run },
            Format::GetDist => Run { format: "GetDist's format", weighting: repeats, ..run },
            Format::Unknown => {
                let logs = self.names.iter().find(|&name| name == R_LOG_WEIGHTS);
                Run { format: "a table", weighting: logs.cloned().map(Weighting::Logs), ..run }
            }
        }
    }

    /// Each variable's position. Fails if two share a name.
    pub fn positions(&self) -> Result<HashMap<&str, usize>> {
        let mut positions = HashMap::new();
        for (position, name) in self.names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            if positions.insert(name.as_str(), position).is_some() {
                refuse!(Data, "{} has two columns named `{}`", self.name(), excerpt(name));
            }
        }
        Ok(positions)
    }
}

fn names_of(frame: &dyn Frame, format: &Format, options: &Options) -> Vec<String> {
    let fields = &frame.schema().fields;
    if fields == &["v1"] && options.header.is_none() {
        vec!["x".into()]
    } else if matches!(format, Format::Stan(_)) || fields.iter().any(|name| name == "lp__") {
        fields.iter().map(|name| stan::variable_name(name)).collect()
    } else {
        fields.clone()
    }
}
