//! ArviZ's NetCDF-4: variables in the group `posterior`, with the dimensions chain, draw, and then their own.

use std::sync::Arc;

use hdf5_reader::group::Group;
use hdf5_reader::reference::resolve_object_reference;
use hdf5_reader::{Dataset, Datatype, FileStorage, H5Type, Hdf5File, OpenOptions, SliceInfo, SliceInfoElem};

use super::{Run, Wanted};
use crate::error::Result;
use crate::input::bytes::{Opened, guarded, unreadable};

const MOST_COLUMNS: u64 = 1_000_000;
/// Values read at a time, so that memory holds little more than the columns that are kept.
const SLAB: u64 = 1 << 20;

type Fallible<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub fn read(opened: Opened, wanted: Wanted<'_>) -> Result<Run> {
    let name = opened.name.clone();
    let file = opened.into_file()?;
    guarded(|| read_file(file, wanted).map_err(|error| error.to_string()))
        .map_err(|error| unreadable(&name, error))
}

fn read_file(file: std::fs::File, wanted: Wanted<'_>) -> Fallible<Run> {
    let size = file.metadata()?.len();
    let options = OpenOptions::default()
        .with_chunk_cache_bytes(16 << 20)
        .with_max_chunk_bytes(512 << 20)
        .with_max_read_bytes(512 << 20);
    let file = Hdf5File::from_storage_with_options(Arc::new(FileStorage::from_file(file)?), options)?;
    let root = file.root_group()?;
    let group = if root.member_names()?.0.iter().any(|name| name == "posterior") {
        root.group("posterior")?
    } else {
        root
    };
    let datasets = group.datasets()?;
    let mut run = Run { format: "ArviZ NetCDF", ..Run::default() };
    for dataset in datasets.iter().filter(|dataset| dataset.ndim() >= 2) {
        let axes = axes(&group, dataset, &datasets)?;
        let position =
            |wanted: &str| axes.iter().position(|axis| axis.is_some_and(|axis| axis.name() == wanted));
        match (position("chain"), position("draw")) {
            (Some(0), Some(1)) => {}
            (Some(_), Some(_)) => {
                return Err(format!(
                    "`{}` does not have chain and draw as its first dimensions",
                    dataset.name()
                )
                .into());
            }
            _ => continue,
        }
        let shape = dataset.shape();
        let width = shape[2..].iter().fold(1u64, |width, &length| width.saturating_mul(length));
        // Deflate shrinks by a thousand at most, so a larger claim is a corrupt one.
        if width.max(1).saturating_mul(shape[0]).saturating_mul(shape[1]) / 1100 > size
            || width + run.all_names.len() as u64 > MOST_COLUMNS
        {
            return Err(format!(
                "`{}` is larger than the file can hold, or has over {MOST_COLUMNS} parts",
                dataset.name()
            )
            .into());
        }
        let names = element_names(dataset, &axes[2..])?;
        let kept: Vec<usize> = (0..names.len()).filter(|&i| wanted(&names[i])).collect();
        run.columns.extend(kept.iter().map(|&i| names[i].clone()).zip(columns(dataset, &kept)?));
        run.all_names.extend(names);
        run.lengths = vec![shape[1] as usize; shape[0] as usize];
    }
    if run.all_names.is_empty() {
        return Err("it has no group `posterior` with variables over chain and draw".into());
    }
    if let Ok(diverging) = file.dataset("/sample_stats/diverging") {
        let fits = diverging.shape()
            == [run.lengths.len() as u64, run.lengths.first().map_or(0, |&length| length as u64)];
        run.divergent = if fits { columns(&diverging, &[0])?.pop() } else { None };
    }
    Ok(run)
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

/// The draws of the `kept` elements, chain after chain.
fn columns(dataset: &Dataset, kept: &[usize]) -> Fallible<Vec<Vec<f64>>> {
    let shape = dataset.shape();
    let mut columns = vec![Vec::new(); kept.len()];
    for column in &mut columns {
        column.try_reserve_exact((shape[0] * shape[1]) as usize)?;
    }
    // Slabs follow the file's chunks, so that each is decompressed once.
    let chunks: Vec<u64> = dataset.chunks().map_or(vec![1; shape.len()], |chunks| {
        chunks.into_iter().map(|length| u64::from(length).max(1)).collect()
    });
    let (outer, inner) = (shape.get(2).copied().unwrap_or(1), shape.iter().skip(3).product::<u64>().max(1));
    let per_slab = |unit: u64, others: u64| (SLAB / others.max(1) / unit).max(1) * unit;
    let across =
        per_slab(chunks.get(2).copied().unwrap_or(1), chunks[0] * chunks[1] * inner).min(outer).max(1);
    let down = per_slab(chunks[1], chunks[0] * across * inner);
    let slabs = |length: u64, step: u64| {
        (0..length).step_by(step as usize).map(move |start| start..(start + step).min(length))
    };
    for elements in slabs(outer, across) {
        let (first, width) =
            ((elements.start * inner) as usize, ((elements.end - elements.start) * inner) as usize);
        let here = kept.partition_point(|&i| i < first)..kept.partition_point(|&i| i < first + width);
        columns[here.clone()]
            .iter_mut()
            .for_each(|column| column.resize((shape[0] * shape[1]) as usize, f64::NAN));
        for (chains, draws) in slabs(shape[0], chunks[0])
            .flat_map(|chains| slabs(shape[1], down).map(move |draws| (chains.clone(), draws)))
            .filter(|_| !here.is_empty())
        {
            let mut slice = SliceInfo::all(shape.len());
            for (selection, range) in slice.selections.iter_mut().zip([&chains, &draws, &elements]) {
                *selection = SliceInfoElem::Slice { start: range.start, end: range.end, step: 1 };
            }
            let (values, count) = (numbers(dataset, &slice)?, (draws.end - draws.start) as usize);
            for (chain, rows) in chains.zip(values.chunks_exact(count * width)) {
                for i in here.clone() {
                    let target = &mut columns[i][(chain * shape[1] + draws.start) as usize..][..count];
                    target
                        .iter_mut()
                        .zip(rows.chunks_exact(width))
                        .for_each(|(value, row)| *value = row[kept[i] - first]);
                }
            }
        }
    }
    Ok(columns)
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
        _ => Err(format!("`{}` does not hold numbers; leave it out with --vars", dataset.name()).into()),
    }
}
