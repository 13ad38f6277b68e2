#![doc = include_str!("../README.md")]

mod ask;
pub mod coverage;
mod error;
mod exec;
pub mod frame;
pub mod grammar;
mod message;
mod method;
// What is hidden here serves credint-io and the front ends. It is no part of the interface, and changes freely.
#[doc(hidden)]
pub mod names;
mod part;
mod posterior;
mod prior;
mod question;
pub mod report;
mod run;
mod sampled;
pub mod setting;
mod simulation;
mod source;
#[doc(hidden)]
pub mod text;
mod transform;
mod warning;

pub use ask::{Ask, Keep};
pub use credint_conjugate as conjugate;
pub use credint_core as core;
pub use credint_core::{Interval, Mass, Univariate};
pub use credint_decide as decide;
pub use error::{Error, ErrorKind, Result, Within};
pub use exec::{Exec, Meter, Progress, Stage};
pub use grammar::distribution::Distribution;
pub use grammar::event::Event;
pub use grammar::expression::{Derived, Transform};
pub use grammar::loss::Loss;
pub use message::{Message, Setting, Spelling, as_field};
pub use method::Method;
pub use part::Part;
pub use prior::Prior;
pub use question::compare::{ComparedArm, Comparison};
pub use question::named_event::NamedEvent;
pub use question::rope::Equivalence;
pub use report::{Report, Row};
pub use run::{Rest, run, start};
pub use simulation::Simulation;
pub use source::beliefs::Beliefs;
pub use source::draws::{Burnin, Draws, Output, Rows, Run, Weighting};
pub use source::formulas::Formulas;
pub use source::opened::Source;
pub use source::regress::Regress;
pub use source::update::input;
pub use source::update::model::Model;
pub use source::update::request::Update;
pub use source::update::values::Values;
pub use warning::{Warning, Worst};
