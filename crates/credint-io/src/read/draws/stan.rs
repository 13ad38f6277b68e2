//! What CmdStan's comments and column names say.

use credint::frame::Schema;
use credint::{Result, Rows, refuse};

/// The configuration that CmdStan, or RStan, writes above the header.
pub(super) struct Settings {
    pub model: Option<String>,
    pub format: &'static str,
    pub rows: Rows,
    method: Option<String>,
    /// Rows before the first draw: saved warm-up, or ADVI's mean.
    pub leading_rows: usize,
    /// The draws that a finished run has.
    pub expected_draws: Option<usize>,
}

impl Settings {
    /// From the text above a file's header. None if the file is not Stan's.
    pub fn of(preamble: &str) -> Option<Self> {
        if !preamble.contains("stan_version") {
            return None;
        }
        let value = |key: &str| {
            let pairs = preamble.lines().filter_map(|line| line.trim_start_matches('#').split_once('='));
            pairs
                .filter(|(name, _)| name.trim() == key)
                .find_map(|(_, value)| value.split_whitespace().next())
        };
        let count = |key: &str| value(key).and_then(|value| value.parse::<usize>().ok());
        let thin = count("thin").unwrap_or(1).max(1);
        let warmup = count("num_warmup").or(count("warmup")).unwrap_or(0);
        let saves_warmup =
            matches!(value("save_warmup"), Some("1" | "true")) && value("algorithm") != Some("fixed_param");
        let samples = count("num_samples").or(count("iter").map(|all| all.saturating_sub(warmup)));
        let (format, leading_rows, expected_draws) = match value("method") {
            Some("variational") => ("CmdStan ADVI", 1, count("output_samples")),
            Some("pathfinder") => ("CmdStan Pathfinder", 0, None),
            Some("laplace") => ("CmdStan Laplace", 0, count("draws")),
            _ => (
                "CmdStan",
                if saves_warmup { warmup.div_ceil(thin) } else { 0 },
                samples.map(|samples| samples.div_ceil(thin)),
            ),
        };
        let is_approximation = matches!(value("method"), Some("variational" | "pathfinder" | "laplace"));
        Some(Self {
            model: value("model").map(String::from),
            format,
            rows: if is_approximation { Rows::Independent } else { Rows::Chain },
            method: value("method").map(String::from),
            leading_rows,
            expected_draws,
        })
    }

    /// Refuses the files that Stan writes beside its draws, or in their place.
    pub fn check_holds_draws(&self, Schema { name, fields, .. }: &Schema) -> Result<()> {
        let what = match self.method.as_deref() {
            Some("optimize" | "optim") => "is from Stan's optimiser, whose rows are steps towards the mode",
            Some("diagnose" | "log_prob") => "is Stan's check of a model's gradient",
            Some("variational") if fields.iter().any(|field| field == "ELBO") => "is ADVI's diagnostic file",
            _ if has_momenta_and_gradients(fields) => {
                "is Stan's diagnostic file, whose values are on the unconstrained scale"
            }
            _ => return Ok(()),
        };
        refuse!(Data, "{name} {what}, and holds no draws from the posterior; give the output of a sampler")
    }
}

/// Whether the columns after the sampler's own are the parameters, then each with `p_`, then each with `g_`.
fn has_momenta_and_gradients(fields: &[String]) -> bool {
    let own = &fields[fields.iter().take_while(|name| name.ends_with("__")).count()..];
    let (parameters, others) = own.split_at(own.len() / 3);
    let expected =
        ["p_", "g_"].iter().flat_map(|prefix| parameters.iter().map(move |name| format!("{prefix}{name}")));
    !parameters.is_empty() && expected.eq(others.iter().map(String::as_str))
}

/// A column's name as in the Stan program: `Z.1.2` is `Z[1,2]`, `z.1.real` is `z[1].real`, and `t:2.1` is `t.2[1]`.
pub(super) fn variable_name(column: &str) -> String {
    column.split(':').map(with_brackets).collect::<Vec<_>>().join(".")
}

/// Puts each run of numbers after a dot in brackets.
fn with_brackets(member: &str) -> String {
    let is_index = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let parts: Vec<&str> = member.split('.').collect();
    let mut name = String::from(parts[0]);
    for run in parts[1..].chunk_by(|a, b| is_index(a) && is_index(b)) {
        name += &if is_index(run[0]) { format!("[{}]", run.join(",")) } else { format!(".{}", run[0]) };
    }
    name
}
