//! Regenerating the manual: every `console` block, every named table, and every figure that a command saves.

use std::fs;
use std::path::PathBuf;

use crate::{Result, accuracy, bench, command, markdown, worked};

/// A file and what it should hold.
type Generated = (PathBuf, String);

pub fn rewrite() -> Result<()> {
    for (path, text) in stale()? {
        fs::write(&path, text)?;
        println!("rewrote {}", path.display());
    }
    Ok(())
}

pub fn check() -> Result<()> {
    let paths: Vec<String> = stale()?.iter().map(|(path, _)| path.display().to_string()).collect();
    if paths.is_empty() {
        Ok(())
    } else {
        Err(format!("stale: {}; run `cargo xtask docs`", paths.join(", ")).into())
    }
}

fn stale() -> Result<Vec<Generated>> {
    let in_docs = fs::read_dir("docs")?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    let mut files = Vec::new();
    for path in in_docs
        .into_iter()
        .chain(["README.md".into()])
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
    {
        let page = markdown::refill(&fs::read_to_string(&path)?, "```console", "```", |_, old| {
            transcript(old, &mut files)
        })?;
        let page = markdown::refill_tables(&page, |name, old| match name {
            "accuracy" => accuracy::table(),
            bench::TABLE => Ok(old.into()),
            _ => worked::table(name),
        })?;
        files.push((path, page));
    }
    files.retain(|(path, text)| !fs::read_to_string(path).is_ok_and(|old| agrees(&old, text)));
    Ok(files)
}

/// Runs each `$ credint` line. Only one that was shown failing may fail.
fn transcript(old: &str, figures: &mut Vec<Generated>) -> Result<String> {
    let (mut text, folder) = (String::new(), tempfile::tempdir()?);
    let joined = old.replace("\\\n", "\\\0");
    for line in joined.lines().filter_map(|line| line.strip_prefix("$ ")).map(|line| line.replace('\0', "\n"))
    {
        let mut words = command::words(&line.replace("\\\n", " "))?;
        let draft = folder.path().join("figure.svg");
        let position = words.iter().position(|word| word == "--plot-file");
        let figure = position
            .and_then(|position| words.get_mut(position + 1))
            .map(|path| std::mem::replace(path, draft.display().to_string()));
        let (status, shown) = command::shown(&words)?;
        if status != 0 && !old.contains("\nerror:") {
            return Err(format!("{line}\n{shown}").into());
        }
        if let Some(path) = figure {
            figures.push((path.into(), fs::read_to_string(draft)?));
        }
        text += &format!("$ {line}\n{shown}");
    }
    Ok(text)
}

/// The same text, but for the last digits of full-precision numbers, which depend on the system's maths library.
fn agrees(old: &str, new: &str) -> bool {
    let words = |text| {
        str::split_inclusive(text, [',', ':', '[', ']', '}', ' ', '\n'])
            .map(|word| word.split_at(word.floor_char_boundary(word.len() - 1)))
    };
    let is_near = |old: &str, new: &str| {
        old.parse::<f64>()
            .ok()
            .zip(new.parse::<f64>().ok())
            .is_some_and(|(a, b)| (a - b).abs() < 1e-12 * a.abs())
    };
    words(old).count() == words(new).count()
        && words(old)
            .zip(words(new))
            .all(|(old, new)| old == new || (old.1 == new.1 && old.0.len() > 12 && is_near(old.0, new.0)))
}

#[test]
fn only_the_last_of_many_digits_may_differ() {
    assert!(agrees("[0.40130698132435216, 1]\n", "[0.4013069813243522, 1]\n"));
    assert!(
        !agrees("[0.4013, 1]\n", "[0.4014, 1]\n")
            && !agrees("0.50 \n", "0.500 \n")
            && !agrees("a\n", "a\nb\n")
    );
}
