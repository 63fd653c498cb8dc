//! Keeps the generated pages under docs/ in step with the code.

use std::path::Path;

use schemars::JsonSchema;

use super::document::{Abandonment, Diagnosis};
use crate::abandon::Receipt;

fn schema<T: JsonSchema>() -> String {
    let generator =
        schemars::generate::SchemaSettings::draft2020_12().for_serialize().into_generator();
    serde_json::to_string_pretty(&generator.into_root_schema_for::<T>()).unwrap() + "\n"
}

#[test]
fn generated_docs_are_current() {
    for (name, content) in [
        (
            "rules.md",
            super::rules::markdown(&crate::rules::documented())
                + &super::catalog::markdown(crate::rules::Catalog::default().entries()),
        ),
        ("schemas/diagnosis.json", schema::<Diagnosis>()),
        ("schemas/abandonment.json", schema::<Abandonment>()),
        ("schemas/leftovers.json", schema::<super::leftovers::Document>()),
        ("schemas/plan.json", schema::<crate::abandon::SavedPlan>()),
        ("schemas/receipt.json", schema::<Receipt>()),
    ] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(&path, &content).unwrap();
        }
        let committed = std::fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
        assert!(committed == content, "docs/{name} is out of date; run `make docs`");
    }
}
