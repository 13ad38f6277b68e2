//! Reading a variable's values, a slab at a time, whatever the order of its dimensions.

use std::ops::Range;

use credint::setting::VARS;
use hdf5_reader::{Dataset, Datatype, H5Type, SliceInfo, SliceInfoElem};

pub(super) type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// Values read at a time, so that memory holds little more than the columns that are kept.
const SLAB: u64 = 1 << 20;

/// Which of a variable's dimensions is which.
pub(super) struct Dimensions {
    pub chain: usize,
    pub draw: usize,
    /// Those of its elements, in order.
    pub own: Vec<usize>,
}

/// How many chains, draws and steps along the first dimension of its own are read at a time.
struct Slabs {
    chains: u64,
    draws: u64,
    outer: u64,
    /// The elements in each of those steps.
    inner: u64,
}

impl Slabs {
    /// Slabs follow the file's chunks, so that each is decompressed once.
    fn of(dataset: &Dataset, Dimensions { chain, draw, own }: &Dimensions) -> Self {
        let shape = dataset.shape();
        let chunks = dataset.chunks().unwrap_or_default();
        let chunk = |axis: usize| chunks.get(axis).map_or(1, |&length| u64::from(length).max(1));
        let whole_chunks =
            |axis: usize, others: u64| (SLAB / others.max(1) / chunk(axis)).max(1) * chunk(axis);
        let inner = own.iter().skip(1).map(|&axis| shape[axis]).product::<u64>().max(1);
        let outer = own.first().map_or(1, |&axis| {
            whole_chunks(axis, chunk(*chain) * chunk(*draw) * inner).min(shape[axis]).max(1)
        });
        // Where chains are stored draw by draw, one at a time would read the whole variable for each.
        let chains = if chain > draw { shape[*chain].max(1) } else { chunk(*chain) };
        Self { chains, draws: whole_chunks(*draw, chains * outer * inner), outer, inner }
    }
}

fn steps(length: u64, step: u64) -> impl Iterator<Item = Range<u64>> {
    (0..length).step_by(step as usize).map(move |start| start..(start + step).min(length))
}

/// Some of a variable's values, in the order of storage.
struct Slab {
    values: Vec<f64>,
    /// For each dimension, its length here and the distance between its steps.
    lengths: Vec<usize>,
    strides: Vec<usize>,
}

impl Slab {
    /// These ranges of some dimensions, and the whole of the others.
    fn read<'a>(dataset: &Dataset, ranges: impl Iterator<Item = (usize, &'a Range<u64>)>) -> Fallible<Self> {
        let mut slice = SliceInfo::all(dataset.ndim());
        let mut lengths: Vec<usize> = dataset.shape().iter().map(|&length| length as usize).collect();
        for (axis, range) in ranges {
            slice.selections[axis] = SliceInfoElem::Slice { start: range.start, end: range.end, step: 1 };
            lengths[axis] = (range.end - range.start) as usize;
        }
        let strides = (0..lengths.len()).map(|axis| lengths[axis + 1..].iter().product()).collect();
        Ok(Self { values: numbers(dataset, &slice)?, lengths, strides })
    }

    /// Where the first draw of one of its elements is. They are numbered with the last of the `own` dimensions fastest.
    fn start_of(&self, mut element: usize, own: &[usize]) -> usize {
        let mut start = 0;
        for &axis in own.iter().rev() {
            start += element % self.lengths[axis] * self.strides[axis];
            element /= self.lengths[axis];
        }
        start
    }
}

/// The draws of the `kept` elements, chain after chain.
pub(super) fn columns(dataset: &Dataset, dimensions: &Dimensions, kept: &[usize]) -> Fallible<Vec<Vec<f64>>> {
    let Dimensions { chain, draw, ref own } = *dimensions;
    let shape = dataset.shape();
    let total = (shape[chain] * shape[draw]) as usize;
    let mut columns = vec![Vec::new(); kept.len()];
    for column in &mut columns {
        column.try_reserve_exact(total)?;
    }
    let slabs = Slabs::of(dataset, dimensions);
    for outer in steps(own.first().map_or(1, |&axis| shape[axis]), slabs.outer) {
        let elements = (outer.start * slabs.inner) as usize..(outer.end * slabs.inner) as usize;
        let here = kept.partition_point(|&i| i < elements.start)..kept.partition_point(|&i| i < elements.end);
        if here.is_empty() {
            continue;
        }
        for column in &mut columns[here.clone()] {
            column.resize(total, f64::NAN);
        }
        for chains in steps(shape[chain], slabs.chains) {
            for draws in steps(shape[draw], slabs.draws) {
                let ranges = [(chain, &chains), (draw, &draws)]
                    .into_iter()
                    .chain(own.first().map(|&axis| (axis, &outer)));
                let slab = Slab::read(dataset, ranges)?;
                for i in here.clone() {
                    let start = slab.start_of(kept[i] - elements.start, own);
                    for (offset, number) in chains.clone().enumerate() {
                        let stored = slab.values[start + offset * slab.strides[chain]..]
                            .iter()
                            .step_by(slab.strides[draw]);
                        let slots = &mut columns[i][(number * shape[draw] + draws.start) as usize..]
                            [..slab.lengths[draw]];
                        slots.iter_mut().zip(stored).for_each(|(slot, &value)| *slot = value);
                    }
                }
            }
        }
    }
    Ok(columns)
}

/// The values that the stored ones stand for, by the CF conventions. A fill value is NaN.
pub(super) fn numbers(dataset: &Dataset, slice: &SliceInfo) -> Fallible<Vec<f64>> {
    let attribute = |name| dataset.attribute(name).and_then(|attribute| attribute.read_as_f64()).ok();
    let mut values = stored_numbers(dataset, slice)?;
    for fill in
        ["_FillValue", "missing_value"].into_iter().filter_map(attribute).filter(|fill| !fill.is_nan())
    {
        values.iter_mut().filter(|value| **value == fill).for_each(|value| *value = f64::NAN);
    }
    if let (scale, offset) = (attribute("scale_factor"), attribute("add_offset"))
        && scale.or(offset).is_some()
    {
        values.iter_mut().for_each(|value| *value = *value * scale.unwrap_or(1.0) + offset.unwrap_or(0.0));
    }
    Ok(values)
}

fn stored_numbers(dataset: &Dataset, slice: &SliceInfo) -> Fallible<Vec<f64>> {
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
