//! The inputs that the models of an [`Update`](crate::Update) take.

use crate::message::Setting;

/// One of the numbers that each row of data gives a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Input {
    /// What a request calls it.
    pub setting: Setting,
    /// A letter that stands for it.
    pub symbol: &'static str,
    /// What it is.
    pub help: &'static str,
}

/// Each input's help is its documentation too.
macro_rules! inputs {
    ($($constant:ident = $name:literal, $symbol:literal, $help:literal;)*) => {$(
        #[doc = concat!($help, ".")]
        pub const $constant: Input = Input { setting: Setting::new($name), symbol: $symbol, help: $help };
    )*};
}

inputs! {
    SUCCESSES = "successes", "K", "Successes, or outcomes such as TRUE/FALSE";
    TRIALS = "trials", "N", "Trials, by default 1 a row";
    COUNTS = "counts", "K", "Counts of events, or of each category";
    EXPOSURE = "exposure", "T", "The exposure of each count, by default 1 a row";
    TIMES = "times", "T", "Times to an event";
    EVENTS = "events", "E", "Events at each time, by default 1 a row; 0 marks a censored time";
    VALUES = "values", "V", "Measurements, or categories";
    N = "n", "N", "The size of a sample that is given by its summary";
    MEAN = "mean", "M", "That sample's mean";
    SAMPLE_SD = "sample_sd", "S", "That sample's sd, with divisor n - 1";
    KNOWN_SD = "known_sd", "S", "The true sd of one value";
    KNOWN_VAR = "known_var", "V", "The true variance of one value";
}
