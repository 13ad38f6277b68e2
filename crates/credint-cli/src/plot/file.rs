//! Saving a figure.

use std::io::Write;
use std::path::{Path, PathBuf};

use kuva::PngBackend;
use kuva::backend::svg::SvgBackend;

use super::{Figure, canvas};
use crate::error::{Error, Result, refuse};

const PNG_SCALE: f64 = 2.0;

/// A path that ends in .svg or .png.
pub struct PlotFile {
    path: PathBuf,
    is_png: bool,
}

impl PlotFile {
    pub fn new(path: &Path) -> Result<Self> {
        let has =
            |wanted: &str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
        if !has("svg") && !has("png") {
            refuse!("--plot-file must end in .svg or .png, not {}", path.display());
        }
        let file = Self { path: path.into(), is_png: has("png") };
        if !file.folder().is_dir() {
            refuse!("--plot-file: there is no folder {}", file.folder().display());
        }
        Ok(file)
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// The file appears whole or not at all.
    pub fn save(&self, figure: &Figure) -> Result<()> {
        let failed = |error: &dyn std::fmt::Display| {
            Error::failure(format!("cannot write {}: {error}", self.path.display()))
        };
        let scene = canvas::scene(figure, self.is_png.then_some(PNG_SCALE));
        let bytes = if self.is_png {
            PngBackend::new()
                .with_scale(PNG_SCALE as f32)
                .render_scene(&scene)
                .map_err(|error| failed(&error))?
        } else {
            SvgBackend::default().render_scene(&scene).into_bytes()
        };
        // Created as any file is, so that it gets the usual permissions and not a temporary file's.
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut draft =
            tempfile::Builder::new().make_in(self.folder(), create).map_err(|error| failed(&error))?;
        draft.write_all(&bytes).map_err(|error| failed(&error))?;
        draft.persist(&self.path).map(drop).map_err(|error| failed(&error.error))
    }
}
