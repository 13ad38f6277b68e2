//! ArviZ's NetCDF-4: variables in the group `posterior`, with the dimensions chain, draw, and then their own.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use credint::setting::VARS;
use credint::{Result, Run};
use hdf5_reader::group::Group;
use hdf5_reader::reference::resolve_object_reference;
use hdf5_reader::{Dataset, Datatype, FileStorage, H5Type, Hdf5File, OpenOptions, SliceInfo, SliceInfoElem};

use super::variables::{Wanted, check_same_model};
use crate::read::bytes::{Opened, unreadable};
use crate::read::guard::guarded;
use crate::read::text::MOST_COLUMNS;

/// Values read at a time, so that memory holds little more than the columns that are kept.
const SLAB: u64 = 1 << 20;
/// Deflate shrinks by a thousand at most, so a file that claims more values for each of its bytes is corrupt.
const MOST_VALUES_A_BYTE: u64 = 1100;
/// Bounds on what the library holds, and on what a corrupt file can make it ask for.
const CACHE_BYTES: usize = 16 << 20;
const MOST_BYTES_AT_ONCE: usize = 512 << 20;

type Fallible<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Further files add their chains to those of the first.
pub(super) fn read(
    first: Opened,
    others: impl Iterator<Item = Result<Opened>>,
    wanted: Wanted<'_>,
) -> Result<Run> {
    let first_name = first.name.clone();
    let mut run = read_one(first, wanted)?;
    for opened in others {
        let opened = opened?;
        let name = opened.name.clone();
        let other = read_one(opened, wanted)?;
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

fn read_one(opened: Opened, wanted: Wanted<'_>) -> Result<Run> {
    let name = opened.name.clone();
    let file = opened.into_file()?;
    guarded(|| read_file(file, wanted).map_err(|error| error.to_string()))
        .map_err(|error| unreadable(&name, error))
}

fn read_file(file: std::fs::File, wanted: Wanted<'_>) -> Fallible<Run> {
    let size = file.metadata()?.len();
    let options = OpenOptions::default()
        .with_chunk_cache_bytes(CACHE_BYTES)
        .with_max_chunk_bytes(MOST_BYTES_AT_ONCE)
        .with_max_read_bytes(MOST_BYTES_AT_ONCE);
    let file = Hdf5File::from_storage_with_options(Arc::new(FileStorage::from_file(file)?), options)?;
    let root = file.root_group()?;
    let has_group = root.member_names()?.0.iter().any(|name| name == "posterior");
    let group = if has_group { root.group("posterior")? } else { root };
    let datasets = group.datasets()?;
    let mut run = Run { format: "ArviZ NetCDF", ..Run::default() };
    for dataset in datasets.iter().filter(|dataset| dataset.ndim() >= 2) {
        let axes = axes(&group, dataset, &datasets)?;
        if has_draws(dataset, &axes)? {
            check_size(dataset, size, run.all_names.len())?;
            let names = element_names(dataset, &axes[2..])?;
            let kept: Vec<usize> = (0..names.len()).filter(|&i| wanted(&names[i])).collect();
            run.columns.extend(kept.iter().map(|&i| names[i].clone()).zip(columns(dataset, &kept)?));
            run.all_names.extend(names);
            run.lengths = vec![dataset.shape()[1] as usize; dataset.shape()[0] as usize];
        }
    }
    if run.all_names.is_empty() {
        return Err("it has no group `posterior` with variables over chain and draw".into());
    }
    let shape = [run.lengths.len() as u64, run.lengths.first().map_or(0, |&length| length as u64)];
    if let Ok(diverging) = file.dataset("/sample_stats/diverging")
        && diverging.shape() == shape
    {
        run.divergent = columns(&diverging, &[0])?.pop();
    }
    Ok(run)
}

fn has_draws(dataset: &Dataset, axes: &[Option<&Dataset>]) -> Fallible<bool> {
    let position = |wanted: &str| axes.iter().position(|axis| axis.is_some_and(|axis| axis.name() == wanted));
    match (position("chain"), position("draw")) {
        (Some(0), Some(1)) => Ok(true),
        (Some(_), Some(_)) => {
            Err(format!("`{}` does not have chain and draw as its first dimensions", dataset.name()).into())
        }
        _ => Ok(false),
    }
}

fn check_size(dataset: &Dataset, file_bytes: u64, columns_so_far: usize) -> Fallible<()> {
    let shape = dataset.shape();
    let width = shape[2..].iter().fold(1u64, |width, &length| width.saturating_mul(length));
    let values = width.max(1).saturating_mul(shape[0]).saturating_mul(shape[1]);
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

/// `theta[Choate]` and the like, in the order of storage. An axis without labels counts from 0, as ArviZ does.
fn element_names(dataset: &Dataset, axes: &[Option<&Dataset>]) -> Fallible<Vec<String>> {
    let mut indices = vec![String::new()];
    for (axis, &length) in axes.iter().zip(&dataset.shape()[2..]) {
        let is_bare = |axis: &Dataset| {
            axis.attribute("NAME")
                .and_then(|name| name.read_string())
                .is_ok_and(|name| name.contains("not a netCDF variable"))
        };
        let labels = match axis.filter(|axis| axis.shape() == [length] && !is_bare(axis)) {
            Some(axis) if matches!(axis.dtype(), Datatype::String { .. } | Datatype::VarLen { .. }) => {
                axis.read_strings()?
            }
            Some(axis) => numbers(axis, &SliceInfo::all(1))?.iter().map(f64::to_string).collect(),
            None => (0..length).map(|i| i.to_string()).collect(),
        };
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

/// How many chains, draws and steps along the third axis are read at a time.
struct Slabs {
    chains: u64,
    draws: u64,
    outer: u64,
    /// The elements in each step along the third axis.
    inner: u64,
}

impl Slabs {
    /// Slabs follow the file's chunks, so that each is decompressed once.
    fn of(dataset: &Dataset) -> Self {
        let shape = dataset.shape();
        let chunks = dataset.chunks().unwrap_or_default();
        let chunk = |axis: usize| chunks.get(axis).map_or(1, |&length| u64::from(length).max(1));
        let whole_chunks =
            |axis: usize, others: u64| (SLAB / others.max(1) / chunk(axis)).max(1) * chunk(axis);
        let inner = shape.iter().skip(3).product::<u64>().max(1);
        let outer =
            whole_chunks(2, chunk(0) * chunk(1) * inner).min(shape.get(2).copied().unwrap_or(1)).max(1);
        Self { chains: chunk(0), draws: whole_chunks(1, chunk(0) * outer * inner), outer, inner }
    }
}

fn steps(length: u64, step: u64) -> impl Iterator<Item = Range<u64>> {
    (0..length).step_by(step as usize).map(move |start| start..(start + step).min(length))
}

/// The draws of the `kept` elements, chain after chain.
fn columns(dataset: &Dataset, kept: &[usize]) -> Fallible<Vec<Vec<f64>>> {
    let shape = dataset.shape();
    let (chain_count, chain_length) = (shape[0], shape[1]);
    let total = (chain_count * chain_length) as usize;
    let mut columns = vec![Vec::new(); kept.len()];
    for column in &mut columns {
        column.try_reserve_exact(total)?;
    }
    let slabs = Slabs::of(dataset);
    for outer in steps(shape.get(2).copied().unwrap_or(1), slabs.outer) {
        let elements = (outer.start * slabs.inner) as usize..(outer.end * slabs.inner) as usize;
        let here = kept.partition_point(|&i| i < elements.start)..kept.partition_point(|&i| i < elements.end);
        if here.is_empty() {
            continue;
        }
        for column in &mut columns[here.clone()] {
            column.resize(total, f64::NAN);
        }
        for chains in steps(chain_count, slabs.chains) {
            for draws in steps(chain_length, slabs.draws) {
                let values = slab(dataset, [&chains, &draws, &outer])?;
                let count = (draws.end - draws.start) as usize;
                for (chain, rows) in chains.clone().zip(values.chunks_exact(count * elements.len())) {
                    let start = (chain * chain_length + draws.start) as usize;
                    for i in here.clone() {
                        let draws =
                            rows.chunks_exact(elements.len()).map(|row| row[kept[i] - elements.start]);
                        for (slot, draw) in columns[i][start..].iter_mut().zip(draws) {
                            *slot = draw;
                        }
                    }
                }
            }
        }
    }
    Ok(columns)
}

/// The values in these ranges of the first axes, and the whole of the others.
fn slab(dataset: &Dataset, ranges: [&Range<u64>; 3]) -> Fallible<Vec<f64>> {
    let mut slice = SliceInfo::all(dataset.ndim());
    for (selection, range) in slice.selections.iter_mut().zip(ranges) {
        *selection = SliceInfoElem::Slice { start: range.start, end: range.end, step: 1 };
    }
    numbers(dataset, &slice)
}

fn numbers(dataset: &Dataset, slice: &SliceInfo) -> Fallible<Vec<f64>> {
    fn read<T: H5Type + Copy>(
        dataset: &Dataset,
        slice: &SliceInfo,
        widen: fn(T) -> f64,
    ) -> Fallible<Vec<f64>> {
        let array = dataset.read_slice::<T>(slice)?;
        Ok(array
            .as_slice()
            .ok_or("its values are not contiguous")?
            .iter()
            .map(|&value| widen(value))
            .collect())
    }
    let stored = if let Datatype::Enum { base, .. } = dataset.dtype() { base } else { dataset.dtype() };
    match stored {
        Datatype::FloatingPoint { size: 8, .. } => read::<f64>(dataset, slice, |value| value),
        Datatype::FloatingPoint { size: 4, .. } => read::<f32>(dataset, slice, f64::from),
        Datatype::FixedPoint { size: 8, signed: true, .. } => {
            read::<i64>(dataset, slice, |value| value as f64)
        }
        Datatype::FixedPoint { size: 8, .. } => read::<u64>(dataset, slice, |value| value as f64),
        Datatype::FixedPoint { size: 4, signed: true, .. } => read::<i32>(dataset, slice, f64::from),
        Datatype::FixedPoint { size: 4, .. } => read::<u32>(dataset, slice, f64::from),
        Datatype::FixedPoint { size: 2, signed: true, .. } => read::<i16>(dataset, slice, f64::from),
        Datatype::FixedPoint { size: 2, .. } => read::<u16>(dataset, slice, f64::from),
        Datatype::FixedPoint { size: 1, signed: true, .. } => read::<i8>(dataset, slice, f64::from),
        Datatype::FixedPoint { size: 1, .. } => read::<u8>(dataset, slice, f64::from),
        _ => Err(format!("`{}` does not hold numbers; leave it out with {VARS}", dataset.name()).into()),
    }
}
