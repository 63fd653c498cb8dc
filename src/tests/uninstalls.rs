//! What an uninstall leaves: told as one cause, found before it holds anything, and cleared by `--left-by`.

use super::harness::{Harness, block_on, full_consent};
use super::one_question::answering;
use super::runs::*;
use crate::abandon::{Consent, Ending};
use crate::diagnosis::{Diagnosis, LeftBy, Query, Scan};
use crate::report::why::Why;
use crate::report::{Commands, Page};
use crate::source::Source;

const FIXTURE: &str = "any/left.yaml";
const WITH_WEBHOOKS: &str = "it has left webhooks too";
const STRANGER: &str = "
ValidatingWebhookConfiguration guard:
  fields:
    webhooks:
      - name: guard.example.com
        clientConfig: {service: {namespace: policy, name: guard}}
        rules: [{apiGroups: [''], apiVersions: ['*'], resources: [pods], operations: [CREATE]}]
";

async fn why(harness: &Harness) -> Diagnosis {
    harness.why(&harness.snapshot(Source::Live(&harness.connect().await))).await
}

async fn scan(harness: &mut Harness) -> Diagnosis {
    let everything = Scan { types: Vec::new(), namespace: Some(String::new()), selector: None };
    harness.query = Query::Scan(everything);
    why(harness).await
}

fn projects(diagnosis: &Diagnosis) -> Vec<(String, usize)> {
    diagnosis.projects().iter().map(|it| (it.name.clone(), it.things().len())).collect()
}

async fn printed(harness: &Harness, diagnosis: &Diagnosis) -> String {
    let (live, mut page) = (harness.connect().await, Page::new(Some(80)));
    let commands = &Commands { can_be_asked: true, ..Commands::new(&live.types) };
    Why { diagnosis, commands, wide: false }.write(&mut page);
    anstream::adapter::strip_str(&page.finish()).to_string()
}

#[test]
fn the_symptoms_of_one_project_are_one_cause_and_those_of_two_are_not() {
    for (variant, symptoms, causes) in
        [(WITH_WEBHOOKS, 3, 1), ("the API is another project's", 2, 2)]
    {
        let found = block_on(async { why(&stored(FIXTURE, variant)).await });
        assert_eq!((found.current_causes().len(), found.root_causes().len()), (symptoms, causes));
    }
}

#[test]
fn one_answer_frees_a_namespace_from_all_that_was_left_in_its_way() {
    block_on(async {
        let (asked, run) = answering(&mut stored(FIXTURE, WITH_WEBHOOKS), true).await;
        assert_eq!((asked, run.ending, written(&run).len()), (1, Ending::Gone, 3));
    });
}

#[test]
fn a_scan_finds_what_holds_nothing_yet_and_keeps_its_verdict() {
    block_on(async {
        let mut harness = stored(FIXTURE, WITH_WEBHOOKS);
        change(&mut harness.server(), "{Namespace shop: null, ScaledObject shop/web: null}");
        change(&mut harness.server(), STRANGER);
        let found = scan(&mut harness).await;
        assert_eq!(projects(&found), [("keda".to_owned(), 4), ("guard".to_owned(), 1)]);
        let unsearched = harness.look(&harness.connect().await).await.unwrap();
        assert_eq!(found.verdict(), unsearched.verdict());
        assert!(printed(&harness, &found).await.contains("abandon --left-by keda -A\n"));
    });
}

#[test]
fn a_scan_finds_nothing_of_a_project_that_is_installed() {
    for state in ["running", "crashing", "scaled-to-zero"] {
        block_on(async {
            let mut harness = inline("{uses: [keda-installed], ask: Namespace shop}");
            change(
                &mut harness.server(),
                &format!("Deployment keda/keda-operator: {{state: {state}}}"),
            );
            let found = scan(&mut harness).await;
            assert!(
                !found.has_found_leftovers() && LeftBy::find("keda", &found).is_err(),
                "{state}"
            );
        });
    }
}

#[test]
fn left_by_neither_waits_for_nor_offers_to_touch_another_project_in_the_same_namespace() {
    block_on(async {
        let mut harness = stored(FIXTURE, "the API is another project's");
        let left = LeftBy::find("prometheus-adapter", &scan(&mut harness).await).unwrap();
        let mut consent = Consent::at_a_terminal();
        consent.only = Some(left.things.clone());
        harness.query = consent.query_for(&left.objects);
        let text = printed(&harness, &why(&harness).await).await;
        assert!(!text.to_lowercase().contains("keda"), "{text}");
        harness.prompt = Box::new(|_, _| true);
        let run = harness.abandon(consent, &["finalizer.keda.sh"], BRIEFLY).await;
        assert_eq!(written(&run), ["/v1beta1.external.metrics.k8s.io"]);
        assert_eq!(run.ending, Ending::Gone);
    });
}

#[test]
fn helm_releases_keep_their_own_names_and_leftovers() {
    block_on(async {
        let mut harness = inline("{uses: [keda]}");
        for (name, release, home) in
            [("a", "operator", "alpha"), ("b", "operator", "beta"), ("c", "keda-addon", "keda")]
        {
            let owner = format!(
                "{{meta.helm.sh/release-name: {release}, meta.helm.sh/release-namespace: {home}}}"
            );
            let configuration = STRANGER.replace("guard", name).replace("policy", home);
            change(&mut harness.server(), &format!("{configuration}  annotations: {owner}"));
        }
        let names =
            Vec::from_iter(projects(&scan(&mut harness).await).into_iter().map(|(name, _)| name));
        assert_eq!(names, ["keda", "operator.alpha", "operator.beta", "keda-addon"]);
        change(&mut harness.server(), "ValidatingWebhookConfiguration a: null");
        let found = scan(&mut harness).await;
        assert!(
            LeftBy::find("operator.alpha", &found).is_err()
                && LeftBy::find("operator.beta", &found).is_ok()
        );
    });
}

#[test]
fn a_scan_finds_a_dead_conversion_webhook() {
    block_on(async {
        let mut harness = stored("kubernetes/conversion-webhook.yaml", "");
        change(&mut harness.server(), "Namespace shop: null");
        let found = scan(&mut harness).await;
        assert!(
            printed(&harness, &found).await.contains(r#""strategy":"None""#)
                && found.has_found_leftovers()
        );
    });
}

#[test]
fn the_cleanup_is_said_to_destroy_the_data_that_abandon_spares() {
    block_on(async {
        let harness = inline(
            "{uses: [keda], ask: Namespace shop, objects: {Namespace shop: {deleting: 1h}}}",
        );
        change(
            &mut harness.server(),
            "KafkaTopic shop/orders: {deleting: 1h, finalizers: [strimzi.io/topic-operator]}",
        );
        let text = printed(&harness, &why(&harness).await).await.replace("\n    ", " ");
        assert!(
            text.contains("itself. This destroys the data.") && !text.contains("(this destroys"),
            "{text}"
        );
    });
}

#[test]
fn left_by_clears_one_project_after_its_wait_and_deletes_no_custom_resource() {
    block_on(async {
        let mut harness = stored(FIXTURE, WITH_WEBHOOKS);
        change(&mut harness.server(), STRANGER);
        change(
            &mut harness.server(),
            "Widget lab/red: {deleting: 1h, finalizers: [example.com/cleanup]}",
        );
        let left = LeftBy::find("KEDA", &scan(&mut harness).await).unwrap();
        let consent = |mut consent: Consent| {
            consent.only = Some(left.things.clone());
            consent
        };
        harness.query = consent(full_consent()).query_for(&left.objects);
        let unattended = harness.abandon(consent(full_consent()), &[], BRIEFLY).await;
        assert_eq!(written(&unattended), ["/v1beta1.external.metrics.k8s.io"]);

        harness.prompt = Box::new(|_, _| true);
        std::fs::remove_file(harness.receipt_path()).unwrap();
        let run = harness.abandon(consent(Consent::at_a_terminal()), &[], BRIEFLY).await;
        assert_eq!(written(&run), ["/keda-admission", "shop/web", "/keda-admission"]);
        assert_eq!(run.ending, Ending::Gone);
        let rest = projects(&scan(&mut harness).await);
        assert!(rest.len() == 3 && rest.contains(&("keda".to_owned(), 1)), "{rest:?}");
    });
}
