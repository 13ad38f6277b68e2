use credint::frame::Quantity;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;

fn search(rows: &[Vec<f64>], quantity: Quantity, suspects: &Suspects) -> Found {
    let entry = |(values, row): (&Vec<f64>, u64)| Entry {
        row: Some(row),
        count: 1,
        amounts: std::array::from_fn(|column| values.get(column).copied().unwrap_or(0.0)),
    };
    let entries: Vec<Entry> = rows
        .iter()
        .zip(1..)
        .map(entry)
        .filter(|entry| !entry.is_nil() || entry.is_among(&suspects.named))
        .collect();
    let scales = Scales::new(&entries, &vec![quantity; rows[0].len()]);
    find(entries, scales, suspects, false)
}

#[test]
fn each_rule_finds_its_totals() {
    // A row that ends in * is labelled as a total, and one that ends in _ has no label.
    let cases = [
        ("last", "163 766, 133 615, 141 775, 437 2156", "sure 4"),
        ("first", "437 2156, 163 766, 133 615, 141 775", "sure 1"),
        ("sorted in", "31 100, 42 110, 135 425*, 25 90, 37 125", "sure 3"),
        ("subtotals", "16 76, 13 61, 29 137, 14 78, 9 49, 23 127", "sure 3 6"),
        ("and a grand total", "16 76, 13 61, 29 137, 14 78, 9 49, 23 127, 52 264", "sure 3 6 7"),
        ("a pivot table", "29 137, 16 76, 13 61, 23 127, 14 78, 9 49, 52 264", "sure 1 4 7"),
        ("a group of one", "1630 7661, 1333 6150, 2963 13811, 7 9, 7 9", "sure 3 5"),
        ("labels before sums", "19, 18, 37*, 55, 55*, 37, 37*, 129*", "sure 3 5 7 8"),
        ("small subtotals", "1, 2, 3*, 0, 0*, 1, 1*, 4*", "sure 3 5 7 8"),
        ("zeros and ones", "0, 1, 1*", ""),
        ("a rollup", "135 425_, 73 210, 62 215, 31 100, 42 110, 25 90, 37 125", "tangled 1"),
        ("rounded", "110.13, 120.27, 131.44, 117.52, 115.01, 594.38", "sure 6"),
        ("signed", "-10.137, 20.272, 31.449, -17.523, 24.061", "sure 5"),
        ("signed subtotals", "-1, 3, 2*, 4, -9, -5*", "sure 3 6"),
        ("small, with a label", "3 10, 4 10, 7 20*", "sure 3"),
        ("with no label", "3 11, 4 10, 5 13, 12 34_", "sure 4"),
        ("small, with no label", "3 10, 4 10, 7 20_", "doubtful 3"),
        ("small", "3 10, 4 10, 7 20", ""),
        ("a blank among data", "3, 4, 4_, 0, 2, 0, 1, 2", ""),
        ("a label alone", "10 100, 20 150, 30 170*", ""),
        ("a brand", "3, 4, 7*, 5, 2*, 6, 9*", ""),
        ("a brand or a total", "3, 4, 7*, 5", "doubtful 3"),
        ("in doubt", "12, 15, 9, 14, 50", "doubtful 5"),
        ("round numbers", "1000, 2000, 3000", ""),
        ("equal arms", "1234 56789, 1234 56789", ""),
        ("chance", "2 9, 1 7, 3 16, 2 11, 4 13, 1 8", ""),
    ];
    let mut wrong = Vec::new();
    for (rule, text, expected) in cases {
        let number = |cell: &str| cell.trim_end_matches(['*', '_']).parse().unwrap();
        let rows: Vec<Vec<f64>> = text.split(", ").map(|row| row.split(' ').map(number).collect()).collect();
        let marked = |mark| {
            text.split(", ").zip(1..).filter(|(row, _)| row.ends_with(mark)).map(|(_, row)| row).collect()
        };
        let suspects = Suspects { named: marked('*'), blank: marked('_'), ..Suspects::default() };
        let found =
            search(&rows, if text.contains('.') { Quantity::Real } else { Quantity::Count }, &suspects);
        let (verdict, rows) = match found {
            Found { tangled: Some(row), .. } => ("tangled", [row].into()),
            Found { doubtful, .. } if !doubtful.is_empty() => ("doubtful", doubtful),
            Found { sure, .. } => (if sure.is_empty() { "" } else { "sure" }, sure),
        };
        let verdict = rows.iter().fold(verdict.to_string(), |text, row| format!("{text} {row}"));
        if verdict != expected {
            wrong.push(format!("{rule}: {verdict}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Counts, successes in trials, or measurements around zero, of 3 to 3,000 rows. A fifth of the labels are blank.
fn table(random: &mut Xoshiro256PlusPlus) -> (Vec<Vec<f64>>, Quantity, Suspects) {
    let rows = (3.0 * 1000f64.powf(random.random::<f64>().powi(3))) as usize;
    let size = 1e5f64.powf(random.random());
    let skew = [0.1, 1.0, 2.0][random.random_range(0..3)];
    let kind = random.random_range(0..3);
    let mut row = || {
        let n = (size * (-random.random::<f64>().ln()).powf(skew)).round();
        let noise = random.random::<f64>() - 0.5;
        match kind {
            0 => vec![n],
            1 => vec![(0.2 * n + n.sqrt() * noise).round().max(0.0), n],
            _ => vec![(6.0 * n * noise).round() / 10.0],
        }
    };
    let table = (0..rows).map(|_| row()).collect();
    let blank = (1..=rows as u64).filter(|_| random.random_bool(0.2)).collect();
    (
        table,
        if kind == 2 { Quantity::Real } else { Quantity::Count },
        Suspects { blank, ..Suspects::default() },
    )
}

/// docs/files.md quotes these counts.
#[test]
fn data_are_hardly_ever_doubted_and_totals_are_mostly_found() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut lost_rows, mut stopped, mut missed) = (0, 0, 0);
    for _ in 0..10_000 {
        let (mut rows, quantity, suspects) = table(&mut random);
        let found = search(&rows, quantity, &suspects);
        let stops = |found: &Found| !found.doubtful.is_empty() || found.tangled.is_some();
        stopped += usize::from(stops(&found));
        lost_rows += usize::from(!found.sure.is_empty() && !stops(&found));

        rows.push((0..rows[0].len()).map(|column| rows.iter().map(|row| row[column]).sum()).collect());
        let found = search(&rows, quantity, &Suspects::default());
        missed += usize::from(!found.sure.contains(&(rows.len() as u64)) && !stops(&found));
    }
    assert_eq!((lost_rows, stopped, missed), (0, 11, 1589));
}
