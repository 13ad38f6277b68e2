//! Shares of categories. Those are the rows' labels, or else a list of counts or of columns.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use credint_conjugate::{CountModel, Counts, Dirichlet, Tally};
use indexmap::{IndexMap, IndexSet};

use crate::error::{Error, ErrorKind, Result};
use crate::frame::Quantity;
use crate::grammar::mixture::JointFamily;
use crate::part::Part;
use crate::posterior::{Posterior, Stream};
use crate::prior::Prior;
use crate::refuse;
use crate::setting::EACH_ROW;
use crate::source::opened::Opened;
use crate::source::update::data::{Data, Number, fields_named};
use crate::source::update::groups::{Group, JOIN, Observed, Pooled};
use crate::source::update::input::{COUNTS, VALUES};
use crate::source::update::job::{Job, Updater, Words};
use crate::source::update::model::Model;
use crate::source::update::observe::Reading;
use crate::source::update::several::Parameters;
use crate::source::update::values::Values;
use crate::text::{counted, excerpt};

/// The most groups times categories.
const MOST_SHARES: usize = 20_000_000;
/// With more categories than this, a symmetric prior is not written out.
const MOST_WRITTEN: usize = 12;

impl Model {
    /// Observations that each fall in one of several categories.
    pub const CATEGORICAL: Self =
        Self { name: "categorical", help: "The share of each category", inputs: &[COUNTS, VALUES], update };
}

const WORDS: Words<Tally> = Words {
    model: "categorical",
    parameter: "the share",
    jeffreys: "1/sqrt of the shares' product",
    prediction: |size| format!("each category's count in the next {size} observations"),
    data: |tally| counted(tally.counts().iter().sum(), "observation", "observations"),
};

const CONJUGATE: JointFamily<Dirichlet> =
    JointFamily { name: "dirichlet", parameters: &[], build: Dirichlet::new };

struct Categories {
    names: Vec<String>,
    /// The positions of those that each part has, if the run is split and its rows name them.
    of_parts: HashMap<Part, IndexSet<usize>>,
    observed: Observed<Tally>,
}

fn update(mut job: Job<'_>) -> Result<Opened> {
    let count_columns = job.data.given(COUNTS).map_or(Vec::new(), Values::items);
    let categories = if job.data.frame.is_none() {
        from_lists(&job.data)?
    } else if count_columns.len() > 1 && job.data.given(VALUES).is_none() {
        from_columns(&mut job, &count_columns)?
    } else {
        from_labels(&mut job)?
    };
    // A written prior has a parameter for every category, in their order, so all parts have them all.
    let has_written_prior = job.priors.iter().any(|prior| matches!(prior, Prior::Written(_)));
    if !has_written_prior && !categories.of_parts.is_empty() {
        return part_by_part(job, categories);
    }
    let Categories { names, observed, .. } = categories;
    let are_numbered = names.iter().zip(1..).all(|(name, number)| name.parse() == Ok(number));
    if has_written_prior && !are_numbered {
        job.about.state("Order", excerpt(&names.join(", ")));
    }
    job.with_parameters(&WORDS, observed, parameters(names)?)
}

fn parameters(names: Vec<String>) -> Result<Parameters<Dirichlet>> {
    Ok(Parameters {
        main: names.len(),
        family: CONJUGATE,
        jeffreys: Some(symmetric(0.5, names.len())?),
        flat: Some(symmetric(1.0, names.len())?),
        names,
    })
}

/// Gives each part only its own categories, since the others would take their share of the prior.
fn part_by_part(mut job: Job<'_>, categories: Categories) -> Result<Opened> {
    let Categories { names, of_parts, observed } = categories;
    let sizes: BTreeSet<usize> = of_parts.values().map(IndexSet::len).filter(|&size| size > 1).collect();
    let names: Arc<[String]> = names.into();
    let of_parts = Arc::new(of_parts);
    let mut updaters: Vec<Updater<Tally>> = Vec::new();
    for prior in job.priors.clone() {
        let mut by_size = HashMap::new();
        for &size in &sizes {
            let unnamed = Arc::new(parameters(vec![String::new(); size])?);
            by_size.insert(size, job.joint_updater(&prior, &WORDS, unnamed)?);
        }
        let (names, of_parts) = (names.clone(), of_parts.clone());
        updaters.push(Box::new(move |group, emit| {
            let own = &of_parts[&group.part];
            let mut own_names = own.iter().map(|&category| names[category].clone());
            let mut emit = |share| emit(Posterior { name: own_names.next().unwrap_or_default(), ..share });
            let Some(updater) = by_size.get(&own.len()) else {
                let reason = Error::new(ErrorKind::Data, "it is the only category in its part");
                return emit(Posterior::missing(reason, Stream(group.number)));
            };
            let data = Tally::new(own.iter().map(|&category| group.data.counts()[category]).collect())?;
            updater(&Group { data, ..group.clone() }, &mut emit)
        }));
    }
    Ok(job.finish(&WORDS, observed, updaters))
}

/// The Dirichlet with one shape for every category, and its formula.
fn symmetric(shape: f64, categories: usize) -> Result<(Dirichlet, String)> {
    let shapes = if categories > MOST_WRITTEN {
        format!("{shape} for each category")
    } else {
        vec![shape.to_string(); categories].join(", ")
    };
    Ok((Dirichlet::new(vec![shape; categories])?, format!("dirichlet({shapes})")))
}

fn from_lists(data: &Data) -> Result<Categories> {
    if data.each_row {
        refuse!(
            Request,
            "a list of counts is one observation of every category, so it has no rows for {EACH_ROW}"
        );
    }
    let labels = data.given(VALUES).map(Values::items);
    let counts = match &labels {
        Some(labels) if data.given(COUNTS).is_none() => vec![1.0; labels.len()],
        _ => data.count(COUNTS).list()?,
    };
    let labels = labels.unwrap_or_else(|| (1..=counts.len()).map(|number| number.to_string()).collect());
    if labels.len() != counts.len() || labels.iter().any(String::is_empty) {
        refuse!(Request, "{} must name each of the {} counts", VALUES.setting, counts.len());
    }
    let keyed = labels.into_iter().zip(Tally::new(counts)?.counts().iter().copied()).collect();
    pivot(Pooled { keyed, within: Vec::new(), fact: None, warnings: Vec::new() }, |&count| count)
}

fn from_columns(job: &mut Job<'_>, columns: &[String]) -> Result<Categories> {
    let number = |column: &String| Number::new(COUNTS, Some(column.as_str().into()), Quantity::Count);
    let observed = job.observe(&Vec::from_iter(columns.iter().map(number)), |row| Tally::new(row.into()))?;
    let names = columns.iter().map(|name| name.trim_matches('`').into()).collect();
    Ok(Categories { names, of_parts: HashMap::new(), observed })
}

fn from_labels(job: &mut Job<'_>) -> Result<Categories> {
    let data = &mut job.data;
    if data.each_row {
        let counts = COUNTS.setting;
        refuse!(
            Request,
            "with {EACH_ROW}, each row needs a count of every category: give {counts} a list of columns"
        );
    }
    let named = data.given(VALUES).map(Values::to_string).or(data.label.clone());
    let only = data.frame.as_ref().and_then(|frame| Some((frame.schema(), frame.schema().only_field()?)));
    let implied = only.filter(|_| data.given(COUNTS).is_none()).map(|(schema, field)| &schema.fields[field]);
    let named = named.or(implied.cloned());
    let numbers = [data.count(COUNTS).or(1.0)];
    let mut reading = Reading::new(data, &numbers, |row: &[f64]| Counts::from_count(row[0], 1.0))?;
    let schema = reading.schema().clone();
    let Some(named) = named else {
        let (values, caveats) = (VALUES.setting, schema.caveats());
        refuse!(
            Request,
            "give {values} the column of {} that names each row's category{caveats}",
            schema.name
        );
    };
    reading.also_by(&fields_named(&schema, &named)?);
    let mut pooled = reading.pooled(job.exec)?;
    // The report names the column, which shows a first answer that was taken for a header.
    pooled.fact = pooled.fact.map(|fact| format!("{fact}, values {}", excerpt(&named)));
    pivot(pooled, |count| count.totals().0)
}

/// Counts by group and category, into a tally for each group. A key's last label is the category.
fn pivot<S>(pooled: Pooled<S>, count: impl Fn(&S) -> f64) -> Result<Categories> {
    let Pooled { keyed, within, fact, warnings } = pooled;
    let mut names = IndexSet::<String>::new();
    let mut groups = IndexMap::<String, Vec<(usize, f64)>>::new();
    let mut of_parts = HashMap::<Part, IndexSet<usize>>::new();
    for (key, data) in keyed {
        let (group, category) = key.rsplit_once(JOIN).unwrap_or(("", &key));
        let (position, _) = names.insert_full(category.into());
        if !within.is_empty() {
            of_parts.entry(Part::of_labels(&within, group.split(JOIN))).or_default().insert(position);
        }
        groups.entry(group.into()).or_default().push((position, count(&data)));
    }
    if names.len() * groups.len() > MOST_SHARES {
        refuse!(
            Limit,
            "{} groups of {} categories pass the limit of {MOST_SHARES} shares",
            groups.len(),
            names.len()
        );
    }
    let tally = |(group, seen): (String, Vec<(usize, f64)>)| {
        let mut counts = vec![0.0; names.len()];
        for (category, count) in seen {
            counts[category] += count;
        }
        Ok((group, Tally::new(counts)?))
    };
    let keyed = groups.into_iter().map(tally).collect::<Result<_>>()?;
    let observed = Pooled { keyed, within, fact, warnings }.into_observed();
    Ok(Categories { names: names.into_iter().collect(), of_parts, observed })
}
