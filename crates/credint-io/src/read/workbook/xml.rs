//! The two facts about a workbook that calamine does not give.

use std::io::{BufReader, Read, Seek};

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;
use zip::result::ZipError;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Visits each element of one member of a zip archive, if it has that member.
fn for_each_element(
    archive: impl Read + Seek,
    member: &str,
    mut visit: impl FnMut(&BytesStart<'_>) -> Outcome<()>,
) -> Result<(), String> {
    let read = || -> Outcome<()> {
        let mut archive = ZipArchive::new(archive)?;
        let mut reader = match archive.by_name(member) {
            Err(ZipError::FileNotFound) => return Ok(()),
            member => quick_xml::Reader::from_reader(BufReader::new(member?)),
        };
        let mut buffer = Vec::new();
        loop {
            match reader.read_event_into(&mut buffer)? {
                Event::Start(element) | Event::Empty(element) => visit(&element)?,
                Event::Eof => return Ok(()),
                _ => {}
            }
            buffer.clear();
        }
    };
    read().map_err(|error| error.to_string())
}

fn attribute(element: &BytesStart<'_>, name: &str) -> Outcome<Option<String>> {
    let Some(attribute) = element.try_get_attribute(name)? else { return Ok(None) };
    Ok(Some(quick_xml::escape::unescape(&attribute.value)?.into()))
}

/// Whether an xlsx file says that its formulas must be worked out when it is opened.
pub(super) fn asks_for_calculation(archive: impl Read + Seek) -> Result<bool, String> {
    let mut asks = false;
    for_each_element(archive, "xl/workbook.xml", |element| {
        asks |= matches!(attribute(element, "fullCalcOnLoad")?.as_deref(), Some("1" | "true"));
        Ok(())
    })?;
    Ok(asks)
}

/// The first column of each cell of an ods sheet that spans several rows.
pub(super) fn merged_cells_of_ods(archive: impl Read + Seek, sheet: &str) -> Result<Vec<Dimensions>, String> {
    let mut merged = Vec::new();
    let mut is_in_sheet = false;
    let (mut row, mut next_row, mut column) = (0, 0u32, 0u32);
    for_each_element(archive, "content.xml", |element| {
        let count =
            |name| -> Outcome<u32> { Ok(attribute(element, name)?.map_or(Ok(1), |count| count.parse())?) };
        match element.name().as_ref() {
            "table:table" => is_in_sheet = attribute(element, "table:name")?.as_deref() == Some(sheet),
            "table:table-row" if is_in_sheet => {
                (row, column) = (next_row, 0);
                next_row = row.saturating_add(count("table:number-rows-repeated")?);
            }
            "table:table-cell" | "table:covered-table-cell" if is_in_sheet => {
                let last_row = row.saturating_add(count("table:number-rows-spanned")?.saturating_sub(1));
                merged.extend((last_row > row).then(|| Dimensions::new((row, column), (last_row, column))));
                column = column.saturating_add(count("table:number-columns-repeated")?);
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(merged)
}
