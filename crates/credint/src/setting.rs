//! The requests' settings, as messages name them.

use crate::message::Setting;

/// The mass of each interval.
pub const MASS: Setting = Setting::new("mass");
/// The events whose probabilities are asked.
pub const PROB: Setting = Setting::new("prob");
/// The function that replaces each posterior.
pub const TRANSFORM: Setting = Setting::new("transform");
/// The posteriors that are computed from others.
pub const DERIVE: Setting = Setting::new("derive");
/// The losses.
pub const LOSS: Setting = Setting::new("loss");
/// The range of practical equivalence.
pub const ROPE: Setting = Setting::new("rope");
/// Whether the arms are compared.
pub const COMPARE: Setting = Setting::new("compare");
/// The arm that the others are held against.
pub const BASELINE: Setting = Setting::new("baseline");
/// Whether the lowest arm is the best.
pub const LOWER_IS_BETTER: Setting = Setting::new("lower_is_better");
/// The number of draws to answer from.
pub const SIMULATE: Setting = Setting::new("simulate");
/// The table.
pub const DATA: Setting = Setting::new("data");
/// The columns that tell groups apart.
pub const BY: Setting = Setting::new("by");
/// The columns that split a run into parts.
pub const WITHIN: Setting = Setting::new("within");
/// Whether each row has a posterior.
pub const EACH_ROW: Setting = Setting::new("each_row");
/// The column that names each row.
pub const LABEL: Setting = Setting::new("label");
/// The priors.
pub const PRIOR: Setting = Setting::new("prior");
/// What is to be predicted.
pub const PREDICT: Setting = Setting::new("predict");
/// The point null of a Bayes factor.
pub const BAYES_FACTOR: Setting = Setting::new("bayes_factor");
/// The true sd of one value.
pub const KNOWN_SD: Setting = Setting::new("known_sd");
/// The size of a sample.
pub const N: Setting = Setting::new("n");
/// A sample's or a prior's mean.
pub const MEAN: Setting = Setting::new("mean");
/// A prior's mode.
pub const MODE: Setting = Setting::new("mode");
/// A prior's sd.
pub const SD: Setting = Setting::new("sd");
/// A prior's quantiles.
pub const QUANTILE: Setting = Setting::new("quantile");
/// The true values of a coverage study.
pub const TRUTH: Setting = Setting::new("truth");
/// The variables to show.
pub const VARS: Setting = Setting::new("vars");
/// The draws to drop from each chain.
pub const BURNIN: Setting = Setting::new("burnin");
/// The draws' weights.
pub const WEIGHTS: Setting = Setting::new("weights");
/// The logs of those.
pub const LOG_WEIGHTS: Setting = Setting::new("log_weights");
/// What the rows of a run are.
pub const ROWS: Setting = Setting::new("rows");
/// The walkers that the rows take turns among.
pub const WALKERS: Setting = Setting::new("walkers");
/// The variables that are angles.
pub const CIRCULAR: Setting = Setting::new("circular");
