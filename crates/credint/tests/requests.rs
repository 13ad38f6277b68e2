//! The engine as a Rust program meets it: typed requests, columns in memory, and a typed report.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use credint::core::{Beta, Normal};
use credint::frame::{Chunk, Columns, Frame, RowUnit, Scan, Schema, Table, Wanted};
use credint::input::{COUNTS, SUCCESSES, TRIALS};
use credint::{
    Ask, Distribution, Draws, ErrorKind, Exec, Formulas, Meter, Model, Prior, Progress, Regress, Report,
    Result, Run, Source, Stage, Update, Warning,
};

fn answer(source: impl Into<Source>, ask: &Ask) -> Report {
    credint::run(source, ask, &Exec::default()).unwrap()
}

fn mean(report: &Report, name: &str) -> f64 {
    report.row(name).unwrap().summary().unwrap().mean.unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-10 * expected.abs(), "{found}, not {expected}");
}

#[test]
fn each_question_has_a_typed_answer() {
    // The density is 2x, so the cdf is x².
    let ask = Ask {
        prob: vec![">0.5".parse().unwrap()],
        loss: vec!["absolute".parse().unwrap()],
        rope: Some(credint::Interval::new(0.1, 0.2).unwrap()),
        ..Ask::default()
    };
    let report = answer(Formulas::one(Distribution::new(Beta::new(2.0, 1.0).unwrap())), &ask);
    let row = &report.rows[0];
    assert_near(row.probability(0).unwrap().value, 0.75);
    assert_near(row.decision(0).unwrap().estimate, 0.5f64.sqrt());
    assert_near(row.rope().unwrap().probability.value, 0.03);
    assert_near(row.summary().unwrap().intervals[0].hpd.span().lower(), 0.05f64.sqrt());
}

#[test]
fn a_comparison_names_its_rows() {
    let arms = [("A", 0.0, 3.0), ("B", 1.0, 4.0)];
    let arms = arms.map(|(name, mean, sd)| (name, Distribution::new(Normal::new(mean, sd).unwrap())));
    let report = answer(Formulas::named(arms).unwrap(), &Ask { compare: true, ..Ask::default() });
    let leader = report.comparisons()[0].leader();
    assert_eq!(leader.name, "B");
    assert_near(mean(&report, leader.difference.as_ref().unwrap()), 1.0);
}

#[test]
fn a_missing_cell_is_skipped_with_a_typed_warning() {
    let table = Table::new().with_numbers("sold", [3.0, f64::NAN, 5.0]);
    let update = Update::new(Model::POISSON).data(table).with(COUNTS, "sold").prior(Prior::Flat);
    let report = answer(update, &Ask::default());
    assert_near(mean(&report, "x"), 4.5);
    assert!(matches!(report.warnings[..], [Warning::SkippedRows { count: 1, .. }]));
}

#[test]
fn errors_have_kinds_and_name_no_flag() {
    let table = || Table::new().with_numbers("sold", [3.0, -1.0]);
    let refusal = |update: Update| credint::run(update, &Ask::default(), &Exec::default()).unwrap_err();
    let unknown = refusal(Update::new(Model::POISSON).data(table()).with(COUNTS, "sould"));
    assert_eq!(*unknown.kind(), ErrorKind::UnknownName);
    let misplaced = refusal(Update::new(Model::POISSON).data(table()).with(TRIALS, "sold"));
    assert_eq!(*misplaced.kind(), ErrorKind::Request);
    assert!(!format!("{unknown}{misplaced}").contains("--"));
}

#[test]
fn draws_and_regressions_come_from_memory() {
    let run = Run::of_chains([50, 50]).with("mu", Vec::from_iter((1..=100).map(f64::from)));
    assert_near(mean(&answer(Draws::new(run), &Ask::default()), "mu"), 50.5);
    let table = Table::new().with_numbers("x", [1, 2, 3, 4, 5]).with_numbers("y", [2, 4, 5, 4, 5]);
    assert_near(mean(&answer(Regress::new("y ~ x", table), &Ask::default()), "x"), 0.6);
}

#[test]
fn no_answer_depends_on_the_threads() {
    let with_threads = |threads| {
        let counts = Vec::from_iter((0..3000).map(f64::from));
        let update = Update::new(Model::BINOMIAL).with(SUCCESSES, counts).with(TRIALS, 3000.0).each_row();
        let ask = Ask { simulate: Some(50), ..Ask::default() };
        let report = credint::run(update, &ask, &Exec::default().with_threads(threads)).unwrap();
        Vec::from_iter(report.rows.iter().map(|row| row.summary().unwrap().mean))
    };
    assert_eq!(with_threads(1), with_threads(5));
}

/// A frame of the caller's own, whose one column is ones. Each chunk has 100 rows.
struct Ones {
    schema: Schema,
    chunks: usize,
}

struct HundredOnes;

impl Ones {
    fn update(chunks: usize) -> Update {
        let schema = Schema::new("ones", vec!["one".into()], RowUnit::Row);
        Update::new(Model::POISSON).data(Self { schema, chunks }).with(COUNTS, "one")
    }
}

impl Frame for Ones {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn holds_text(&self, _: usize) -> bool {
        false
    }

    fn scan(self: Box<Self>, _: &Wanted) -> Result<Scan> {
        let chunks = (0..self.chunks).map(|_| Ok(Box::new(HundredOnes) as Box<dyn Chunk>));
        Ok(Scan::new(chunks, None))
    }
}

impl Chunk for HundredOnes {
    fn count_rows(&self) -> usize {
        100
    }

    fn decode(self: Box<Self>) -> Result<Columns> {
        let mut columns = Columns::new((1..=100).collect());
        columns.push_numbers([1.0; 100]);
        Ok(columns)
    }
}

#[test]
fn a_frame_of_ones_own_is_read_to_its_end() {
    assert_near(mean(&answer(Ones::update(7), &Ask::default()), "x"), 700.5 / 700.0);
}

#[test]
fn an_endless_stream_stops_when_it_is_cancelled() {
    let stop = Arc::new(AtomicBool::new(false));
    let exec = Exec::default().cancelled_by(stop.clone());
    let (_, rest) = credint::start(Ones::update(usize::MAX).each_row(), &Ask::default(), &exec).unwrap();
    let cancel = |()| {
        stop.store(true, Ordering::Relaxed);
        Ok(())
    };
    let error = rest.finish(|_| (), |(), _| (), cancel).unwrap_err();
    assert_eq!(*error.kind(), ErrorKind::Cancelled);
}

#[test]
fn progress_counts_every_row() {
    struct Counter(Arc<AtomicU64>);

    impl Progress for Counter {
        fn begin(&self, _: Stage<'_>) -> Meter {
            let done = self.0.clone();
            Box::new(move |amount| _ = done.fetch_add(amount, Ordering::Relaxed))
        }
    }

    let done = Arc::new(AtomicU64::new(0));
    let exec = Exec::default().with_progress(Arc::new(Counter(done.clone())));
    let formulas = Formulas::parse(["a=beta(1, 2)", "b=beta(2, 1)", "c=beta(2, 2)"]).unwrap();
    credint::run(formulas, &Ask::default(), &exec).unwrap();
    assert_eq!(done.load(Ordering::Relaxed), 3);
}

#[test]
fn a_frame_that_lacks_a_wanted_column_is_an_error() {
    let outcome = credint::run(Ones::update(1).by("one"), &Ask::default(), &Exec::default());
    assert_eq!(*outcome.unwrap_err().kind(), ErrorKind::Data);
}

#[test]
fn a_request_takes_rusts_own_types() {
    let sold: Vec<Option<u64>> = vec![Some(3), None, Some(5)];
    let table = Table::new()
        .with_numbers("sold", &sold)
        .with_labels("a", ["p", "p", "p"])
        .with_labels("b", ["q", "q", "r"]);
    let update = Update::new(Model::BINOMIAL).data(table).with(SUCCESSES, "sold").with(TRIALS, 10usize);
    let report = answer(update.by("a").by("b").prior(Beta::new(1.0, 1.0).unwrap()), &Ask::default());
    assert_near(mean(&report, "p.r"), 0.5);
}

#[test]
fn an_event_is_found_by_its_place_in_the_request() {
    let ask = Ask { prob: ["B > A", ">0.25"].map(|event| event.parse().unwrap()).into(), ..Ask::default() };
    let report = answer(Formulas::parse(["A=beta(1, 1)", "B=beta(2, 1)"]).unwrap(), &ask);
    assert!(report.rows[0].probability(0).is_none());
    assert_near(report.rows[0].probability(1).unwrap().value, 0.75);
    assert_near(report.events()[0].probability.as_ref().unwrap().value, 2.0 / 3.0);
}

#[test]
fn draws_are_not_passed_off_as_a_formula() {
    let run = Run::of_chains([100]).with("mu", Vec::from_iter((1..=100).map(f64::from)));
    let report = answer(Draws::new(run), &Ask::default());
    let formulas = Formulas::one(report.distribution(&report.rows[0]).unwrap());
    assert!(credint::run(formulas, &Ask::default(), &Exec::default()).is_err());
}

#[cfg(feature = "serde")]
#[test]
fn a_comparison_is_stored_and_read_back() {
    let formulas = Formulas::parse(["A=beta(1, 1)", "B=beta(2, 1)"]).unwrap();
    let report = answer(formulas, &Ask { compare: true, ..Ask::default() });
    let stored = serde_json::to_string(report.comparisons()).unwrap();
    let read: Vec<credint::Comparison> = serde_json::from_str(&stored).unwrap();
    assert_near(read[0].leader().standing.p_best.value, 2.0 / 3.0);
}
