//! ArviZ's NetCDF-4: variables in a group such as `posterior`, over the dimensions chain, draw and their own.

mod labels;
mod slabs;

use std::collections::HashMap;
use std::sync::Arc;

use credint::names::{choices, suggestion};
use credint::text::excerpt;
use credint::{Result, Rows, Run};
use hdf5_reader::group::Group;
use hdf5_reader::reference::resolve_object_reference;
use hdf5_reader::{Dataset, FileStorage, Hdf5File, OpenOptions};

use self::slabs::{Dimensions, Fallible, columns};
use super::variables::{Wanted, check_same_model};
use crate::read::bytes::{Opened, unreadable};
use crate::read::guard::guarded;
use crate::read::setting::GROUP;
use crate::read::text::MOST_COLUMNS;

const POSTERIOR: &str = "posterior";
/// Deflate shrinks by a thousand at most, so a file that claims more values for each of its bytes is corrupt.
const MOST_VALUES_A_BYTE: u64 = 1100;
/// Bounds on what the library holds, and on what a corrupt file can make it ask for.
const CACHE_BYTES: usize = 16 << 20;
const MOST_BYTES_AT_ONCE: usize = 512 << 20;

/// Further files add their chains to those of the first.
pub(super) fn read(
    first: Opened,
    others: impl Iterator<Item = Result<Opened>>,
    group: Option<&str>,
    wanted: Wanted<'_>,
) -> Result<Run> {
    let first_name = first.name.clone();
    let mut run = read_one(first, group, wanted)?;
    for opened in others {
        let opened = opened?;
        let name = opened.name.clone();
        let other = read_one(opened, group, wanted)?;
        check_same_model(&other.all_names, &name, &run.all_names, &first_name)?;
        let mut columns: HashMap<String, Vec<f64>> = other.columns.into_iter().collect();
        for (name, values) in &mut run.columns {
            values.extend(columns.remove(name).unwrap_or_default());
        }
        run.divergent = run.divergent.zip(other.divergent).map(|(own, more)| [own, more].concat());
        run.lengths.extend(other.lengths);
    }
    Ok(run)
}

fn read_one(opened: Opened, group: Option<&str>, wanted: Wanted<'_>) -> Result<Run> {
    let name = opened.name.clone();
    let file = opened.into_file()?;
    guarded(|| read_file(file, group, wanted).map_err(|error| error.to_string()))
        .map_err(|error| unreadable(&name, error))
}

fn read_file(file: std::fs::File, given: Option<&str>, wanted: Wanted<'_>) -> Fallible<Run> {
    let size = file.metadata()?.len();
    let options = OpenOptions::default()
        .with_chunk_cache_bytes(CACHE_BYTES)
        .with_max_chunk_bytes(MOST_BYTES_AT_ONCE)
        .with_max_read_bytes(MOST_BYTES_AT_ONCE);
    let file = Hdf5File::from_storage_with_options(Arc::new(FileStorage::from_file(file)?), options)?;
    let root = file.root_group()?;
    let groups = root.member_names()?.0;
    let names = || groups.iter().map(String::as_str);
    let name = given.unwrap_or(POSTERIOR);
    let group = match given {
        _ if names().any(|group| group == name) => root.group(name)?,
        Some(_) => {
            return Err(format!("it has no group `{}`; {}", excerpt(name), suggestion(name, names())).into());
        }
        None => root,
    };
    let datasets = group.datasets()?;
    let mut run =
        Run { format: "ArviZ NetCDF", rows: Some(Rows::Chain), has_only_variables: true, ..Run::default() };
    for dataset in datasets.iter().filter(|dataset| dataset.ndim() >= 2) {
        let axes = axes(&group, dataset, &datasets)?;
        let Some(dimensions) = dimensions(&axes) else { continue };
        check_size(dataset, &dimensions, size, run.all_names.len())?;
        let names = element_names(dataset, &axes, &dimensions)?;
        let kept: Vec<usize> = (0..names.len()).filter(|&i| wanted(&names[i])).collect();
        run.columns.extend(kept.iter().map(|&i| names[i].clone()).zip(columns(dataset, &dimensions, &kept)?));
        run.all_names.extend(names);
        run.lengths = lengths(dataset, &dimensions);
    }
    if run.all_names.is_empty() {
        let others =
            if groups.is_empty() { String::new() } else { format!("; with {GROUP}, {}", choices(names())) };
        return Err(format!(
            "it has no group `{}` with variables over chain and draw{others}",
            excerpt(name)
        )
        .into());
    } else if !name.starts_with("prior") && !name.starts_with("warmup") {
        run.divergent = divergences(&file, &run.lengths)?;
    }
    Ok(run)
}

fn divergences(file: &Hdf5File, of_lengths: &[usize]) -> Fallible<Option<Vec<f64>>> {
    let Ok(diverging) = file.dataset("/sample_stats/diverging") else { return Ok(None) };
    let group = file.root_group()?.group("sample_stats")?;
    match dimensions(&axes(&group, &diverging, &group.datasets()?)?) {
        Some(dimensions) if dimensions.own.is_empty() && lengths(&diverging, &dimensions) == of_lengths => {
            Ok(columns(&diverging, &dimensions, &[0])?.pop())
        }
        _ => Ok(None),
    }
}

/// None unless a variable with these `axes` has draws.
fn dimensions(axes: &[Option<&Dataset>]) -> Option<Dimensions> {
    let position = |wanted: &str| axes.iter().position(|axis| axis.is_some_and(|axis| axis.name() == wanted));
    let (chain, draw) = (position("chain")?, position("draw")?);
    Some(Dimensions {
        chain,
        draw,
        own: (0..axes.len()).filter(|&axis| axis != chain && axis != draw).collect(),
    })
}

fn lengths(dataset: &Dataset, dimensions: &Dimensions) -> Vec<usize> {
    vec![dataset.shape()[dimensions.draw] as usize; dataset.shape()[dimensions.chain] as usize]
}

fn check_size(
    dataset: &Dataset,
    dimensions: &Dimensions,
    file_bytes: u64,
    columns_so_far: usize,
) -> Fallible<()> {
    let shape = dataset.shape();
    let width = dimensions.own.iter().fold(1u64, |width, &axis| width.saturating_mul(shape[axis]));
    let values = width
        .max(1)
        .saturating_mul(shape[dimensions.chain].max(1))
        .saturating_mul(shape[dimensions.draw].max(1));
    if values / MOST_VALUES_A_BYTE > file_bytes
        || width.saturating_add(columns_so_far as u64) > MOST_COLUMNS as u64
    {
        return Err(format!(
            "`{}` is larger than the file can hold, or has over {MOST_COLUMNS} parts",
            dataset.name()
        )
        .into());
    }
    Ok(())
}

/// The coordinate variable of each dimension, from the references in the attribute DIMENSION_LIST.
fn axes<'a>(group: &Group, dataset: &Dataset, datasets: &'a [Dataset]) -> Fallible<Vec<Option<&'a Dataset>>> {
    let Ok(list) = dataset.attribute("DIMENSION_LIST") else { return Ok(vec![None; dataset.ndim()]) };
    let axis = |reference: &[u8]| -> Fallible<_> {
        let bytes = group.resolve_vlen_reference_bytes(reference, usize::from(group.offset_size()))?;
        let address = resolve_object_reference(&bytes, group.offset_size()).ok();
        Ok(datasets.iter().find(|candidate| Some(candidate.address()) == address))
    };
    let mut axes =
        list.raw_data.chunks_exact(dataset.vlen_reference_size()).map(axis).collect::<Fallible<Vec<_>>>()?;
    axes.resize(dataset.ndim(), None);
    Ok(axes)
}

/// `theta[Choate]` and the like, with the last dimension fastest.
fn element_names(
    dataset: &Dataset,
    axes: &[Option<&Dataset>],
    dimensions: &Dimensions,
) -> Fallible<Vec<String>> {
    let mut indices = vec![String::new()];
    for &axis in &dimensions.own {
        let labels = labels::of(axes[axis], dataset.shape()[axis])?;
        indices = indices
            .iter()
            .flat_map(|before| labels.iter().map(move |label| format!("{before},{label}")))
            .collect();
    }
    Ok(indices
        .iter()
        .map(|index| {
            index
                .strip_prefix(',')
                .map_or(dataset.name().into(), |index| format!("{}[{index}]", dataset.name()))
        })
        .collect())
}
