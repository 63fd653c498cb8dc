//! A namespace waits for its contents. Its conditions mislead, so the contents are listed.

use crate::cluster::{Gap, Read, kinds};
use crate::diagnosis::Exam;
use crate::rules::Check;

pub static CHECK: Check = Check { rules: &[], run };

fn run(exam: &mut Exam) -> Read<()> {
    let (read, namespace) = (exam.read, exam.object);
    if !namespace.is(&kinds::NAMESPACE) || !namespace.is_deleting() {
        return Ok(());
    }
    let contents = read.contents(namespace.name());
    let held =
        contents.iter().filter(|object| object.is_deleting() || !object.meta.finalizers.is_empty());
    exam.waits_for_contents("its contents", held.cloned().collect());
    if read.is_dump() && !exam.has_waits() {
        return Err(read.miss(Gap::not_in_dump(format!("what is left in {}", namespace.name()))));
    }
    Ok(())
}
