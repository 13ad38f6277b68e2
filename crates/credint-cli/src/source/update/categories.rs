//! The categorical model, whose categories are the rows' labels, or else a list of counts or of columns.

use credint_conjugate::{CountModel, Counts, Dirichlet, Tally};
use indexmap::{IndexMap, IndexSet};

use super::Words;
use super::observe::{Input, Observed, Reader, dotted, observe, open};
use super::updater::{Job, Parts};
use crate::args::Update;
use crate::error::{Result, excerpt, refuse};
use crate::input::Label;
use crate::question::Questions;
use crate::render::counted;
use crate::source::Source;
use crate::syntax::{family_mixture, split_list};

/// The most groups times categories.
const MOST_CELLS: usize = 20_000_000;

pub fn update(arguments: &Update, questions: &Questions) -> Result<Source> {
    let data = &arguments.data;
    let columns = data.counts.as_deref().map_or(Vec::new(), |list| split_list(list, ','));
    let (names, observed) = match data.path {
        None => from_lists(arguments)?,
        Some(_) if columns.len() > 1 && data.values.is_none() => {
            let inputs =
                columns.iter().map(|&column| Input::count("--counts", &Some(column.into()))).collect();
            (
                columns.iter().map(|name| name.trim_matches('`').into()).collect(),
                observe(arguments, inputs, |row| Tally::new(row.into()))?,
            )
        }
        Some(_) if data.each_row => refuse!(
            "with --each-row, each row needs a count of every category: give --counts a list of columns"
        ),
        Some(_) => from_labels(arguments)?,
    };
    let symmetric = |shape: f64| {
        let formula = if names.len() > 12 {
            format!("{shape} for each category")
        } else {
            vec![shape.to_string(); names.len()].join(", ")
        };
        Dirichlet::new(vec![shape; names.len()]).map(|prior| (prior, format!("dirichlet({formula})")))
    };
    let proper_defaults = Some([symmetric(0.5)?, symmetric(1.0)?]);
    let data = |tally: &Tally| counted(tally.counts().iter().sum(), "observation", "observations");
    let words = Words {
        model: "categorical",
        parameter: "the share",
        jeffreys: "",
        prediction: "each category's count in the next N observations",
        data,
    };
    let mut job = Job::new(arguments, questions, words)?;
    if job.priors.iter().any(|text| text.contains('(')) && names[0] != "1" {
        job.about.facts.push(("Order", excerpt(&names.join(", "))));
    }
    job.with_parts(observed, Parts { main: names.len(), names, proper_defaults }, |text| {
        family_mixture(text, "dirichlet", &[], Dirichlet::new)
    })
}

type Categories = (Vec<String>, Observed<Tally>);

fn from_lists(arguments: &Update) -> Result<Categories> {
    let data = &arguments.data;
    let labels = data.values.as_deref().map(|list| split_list(list, ','));
    let counts = match &labels {
        Some(labels) if data.counts.is_none() => vec![1.0; labels.len()],
        _ => Input::count("--counts", &data.counts).list()?,
    };
    let labels: Vec<String> = labels.map_or_else(
        || (1..=counts.len()).map(|i| i.to_string()).collect(),
        |labels| labels.into_iter().map(String::from).collect(),
    );
    if labels.len() != counts.len() || labels.iter().any(String::is_empty) {
        refuse!("--values must name each of the {} counts", counts.len());
    }
    pivot(labels.into_iter().zip(Tally::new(counts)?.counts().iter().copied()), None, Vec::new())
}

fn from_labels(arguments: &Update) -> Result<Categories> {
    let (data, inputs) = (&arguments.data, [Input::count("--counts", &arguments.data.counts).or(1.0)]);
    let table = open(arguments, &inputs)?;
    let reader = Reader::new(arguments, &table, &inputs, |row: &[f64]| Counts::from_count(row[0], 1.0))?;
    let category = match (data.values.as_ref().or(data.label.as_ref()), &table.schema.names[..]) {
        (Some(text), _) => Label::new(&table.schema, text)?,
        (None, [_]) if data.counts.is_none() && table.schema.header_is_data() => {
            refuse!("{} starts with a category, not a header; add a header line above it", table.schema.file)
        }
        (None, [_]) if data.counts.is_none() => Label::at(0),
        (None, _) => {
            refuse!("give --values the column of {} that names each row's category", table.schema.file)
        }
    };
    let (counts, warnings) = reader.pooled(table, &reader.label.clone().followed_by(&category))?;
    pivot(counts.into_iter().map(|(key, count)| (key, count.totals().0)), Some(reader.fact), warnings)
}

/// Counts by group and category, into a tally for each group. A key's last cell is the category.
fn pivot(
    counts: impl Iterator<Item = (String, f64)>,
    fact: Option<String>,
    warnings: Vec<String>,
) -> Result<Categories> {
    let (mut names, mut groups) = (IndexSet::<String>::new(), IndexMap::<String, Vec<(usize, f64)>>::new());
    for (key, count) in counts {
        let (group, category) = key.rsplit_once(char::from(Label::JOIN)).unwrap_or(("", &key));
        groups.entry(group.into()).or_default().push((names.insert_full(category.into()).0, count));
    }
    if names.len() * groups.len() > MOST_CELLS {
        refuse!(
            "{} groups of {} categories pass the limit of {MOST_CELLS} shares",
            groups.len(),
            names.len()
        );
    }
    let tally = |(group, seen): (String, Vec<(usize, f64)>)| {
        let mut counts = vec![0.0; names.len()];
        seen.into_iter().for_each(|(category, count)| counts[category] += count);
        Ok((dotted(group), Tally::new(counts)?))
    };
    let tallies = groups.into_iter().map(tally).collect::<Result<Vec<_>>>()?;
    Ok((names.into_iter().collect(), Observed::of(tallies.into_iter(), fact, warnings)))
}
