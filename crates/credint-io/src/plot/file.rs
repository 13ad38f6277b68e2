//! Saving a figure.

use std::io::Write;
use std::path::{Path, PathBuf};

use credint::{Error, ErrorKind, Result, Setting, refuse};
use kuva::backend::svg::SvgBackend;

use super::canvas;
use super::figure::Figure;

const PLOT_FILE: Setting = Setting::new("plot_file");

impl Figure {
    /// The picture as an SVG document.
    pub fn to_svg(&self) -> String {
        SvgBackend::default().render_scene(&canvas::scene(self, None))
    }

    /// The picture as the bytes of a PNG file.
    #[cfg(feature = "png")]
    pub fn to_png(&self) -> Result<Vec<u8>> {
        /// Pixels for each unit of the scene, which keeps it sharp on a dense screen.
        const SCALE: f64 = 2.0;
        let png =
            kuva::PngBackend::new().with_scale(SCALE as f32).render_scene(&canvas::scene(self, Some(SCALE)));
        png.map_err(|error| {
            Error::new(ErrorKind::Write(std::io::ErrorKind::Other), format!("cannot draw a PNG: {error}"))
        })
    }
}

/// A path that a figure can be saved to. It is checked before any work is done.
#[derive(Debug, Clone)]
pub struct PlotFile {
    path: PathBuf,
    encode: fn(&Figure) -> Result<Vec<u8>>,
}

impl PlotFile {
    /// Fails unless the path ends in `.svg` or `.png`, and its folder exists.
    pub fn new(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let encode: fn(&Figure) -> _ = match extension.as_str() {
            "svg" => |figure| Ok(figure.to_svg().into_bytes()),
            #[cfg(feature = "png")]
            "png" => Figure::to_png,
            #[cfg(not(feature = "png"))]
            "png" => {
                refuse!(Request, "this program was built without credint-io's feature `png`; save an .svg")
            }
            _ => refuse!(Request, "{PLOT_FILE} must end in .svg or .png, not {}", path.display()),
        };
        let file = Self { path: path.into(), encode };
        if !file.folder().is_dir() {
            refuse!(Request, "{PLOT_FILE}: there is no folder {}", file.folder().display());
        }
        Ok(file)
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// The file appears whole or not at all.
    pub fn save(&self, figure: &Figure) -> Result<()> {
        let bytes = (self.encode)(figure)?;
        let write = || {
            // Created as any file is, so that it gets the usual permissions and not a temporary file's.
            let mut draft =
                tempfile::Builder::new().make_in(self.folder(), |path| std::fs::File::create_new(path))?;
            draft.write_all(&bytes)?;
            draft.persist(&self.path).map(drop).map_err(|error| error.error)
        };
        write().map_err(|error| {
            Error::new(
                ErrorKind::Write(error.kind()),
                format!("cannot write {}: {error}", self.path.display()),
            )
        })
    }
}
