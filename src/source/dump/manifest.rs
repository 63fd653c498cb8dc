//! The names of the objects in a manifest, as Helm, Kustomize or an install.yaml gives it.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::files::{self, Member, Visitor};
use super::found::Found;
use super::layout::Layout;
use super::parse::SavedFile;
use crate::model::{Gap, GapReason, Object, ObjectId};
use crate::text;

const HOW_TO_MAKE: &str =
    "pass what `helm get manifest`, `helm template` or `kustomize build` prints";
const MAX_FILE: u64 = super::limits::PARSED_BYTES as u64;

#[derive(Default)]
pub struct Manifest {
    /// The namespace is empty where the manifest gives none.
    pub objects: Vec<ObjectId>,
    /// The parts that name no object.
    pub gaps: Vec<Gap>,
}

impl Manifest {
    pub fn load(paths: &[PathBuf]) -> Result<Self> {
        let mut manifest = Self::default();
        paths.iter().try_for_each(|path| files::visit(path, "--manifest", &mut manifest))?;
        if manifest.objects.is_empty() {
            let cause =
                manifest.gaps.first().map(|gap| format!(" ({}: {})", gap.what, gap.message));
            bail!(
                "the manifest names no Kubernetes objects{}; {HOW_TO_MAKE}",
                cause.unwrap_or_default()
            );
        }
        Ok(manifest)
    }
}

impl Visitor for Manifest {
    fn file(&mut self, member: Member) -> Result<()> {
        let Member { name, alone, head: mut bytes, rest, .. } = member;
        let path = Path::new(&name);
        let is_hidden = path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        if !alone && (is_hidden || !text::is_yaml_or_json(path)) {
            return Ok(());
        }
        // Its files are not what is applied: it may rename them, or move them to another namespace.
        if path.file_stem().is_some_and(|it| it.eq_ignore_ascii_case("kustomization")) {
            bail!("{name} is for Kustomize; pipe `kubectl kustomize FOLDER` to `--manifest -`");
        }
        rest.take(MAX_FILE)
            .read_to_end(&mut bytes)
            .with_context(|| format!("cannot read {name}"))?;
        if bytes.len() as u64 > MAX_FILE {
            bail!("{name} is over {} MiB, which no manifest is; {HOW_TO_MAKE}", MAX_FILE >> 20);
        }
        let file = SavedFile::new(name, text::into_text(bytes), Layout::default());
        let name = &file.name;
        file.errors.iter().for_each(|error| self.broken(name, error));
        for line in file.failures() {
            self.broken(
                name,
                &format!("line {line} is what a command printed in place of objects"),
            );
        }
        // A gate must not pass on half of a manifest.
        let parsed = (file.parse_whole())
            .or_else(|cause| bail!("{name} is not a manifest: {cause}; {HOW_TO_MAKE}"))?;
        file.stray_line(&parsed).iter().for_each(|cause| self.broken(name, cause));
        for found in parsed {
            match found {
                Found::Object(object) => self.objects.push(object.id.clone()),
                Found::Skimmed(head, _) => self.objects.push(head.id),
                Found::Recording(_) => self.broken(name, "it is a recording, which -f reads"),
                // Helm prints notes of its own among the documents.
                Found::Other | Found::StrayKey(_) => {}
                Found::Flaw(cause) => self.broken(name, &cause),
            }
        }
        Ok(())
    }

    fn broken(&mut self, name: &str, cause: &str) {
        self.gaps.push(Gap::new(GapReason::Malformed, name, cause));
    }
}

/// It has none of the marks that an API server leaves on an object.
pub(super) fn was_never_stored(object: &Object) -> bool {
    let meta = &object.meta;
    meta.uid.is_empty()
        && meta.resource_version.is_none()
        && meta.creation_timestamp.or(meta.deletion_timestamp).is_none()
        && object.peek("/status/phase").is_none()
        && object.peek_conditions().is_empty()
}
