//! The generated parts of a page.

use crate::Result;

pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: String = rows.into_iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    format!("| {} |\n|{}\n{rows}", header.join(" | "), "---|".repeat(header.len()))
}

/// Replaces what lies between each line that starts with `open` and the next line `close`.
///
/// `make` gets the rest of the opening line and the old text.
pub fn refill(
    page: &str,
    open: &str,
    close: &str,
    mut make: impl FnMut(&str, &str) -> Result<String>,
) -> Result<String> {
    let (mut lines, mut text) = (page.split_inclusive('\n'), String::new());
    while let Some(line) = lines.next() {
        text += line;
        if let Some(name) = line.strip_prefix(open) {
            let old: String = lines.by_ref().take_while(|line| line.trim_end() != close).collect();
            text += &format!("{}{close}\n", make(name.trim_end().trim_end_matches(" -->"), &old)?);
        }
    }
    Ok(text)
}

/// Replaces each table that stands between `<!-- table: NAME -->` and `<!-- end -->`.
pub fn refill_tables(page: &str, make: impl FnMut(&str, &str) -> Result<String>) -> Result<String> {
    refill(page, "<!-- table: ", "<!-- end -->", make)
}
