//! What was copied from a terminal or a ticket reads as the clean file does, and hides no deletion.

use serde_json::Value;

use crate::support::{Sandbox, why};

const HELD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  deletionTimestamp: \"2026-03-02T09:00:00Z\"\n  finalizers:\n  - a.example.com/b\n  name: held\n  namespace: shop\n";
const WEB: &str =
    "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  namespace: shop\n  uid: web\n";
const DB: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: db\n  namespace: shop\n  uid: db\n";
const GET: &str = "kubectl get pod -o yaml";

fn json(yaml: &str) -> String {
    format!("{:#}\n", serde_saphyr::from_str::<Value>(yaml).unwrap())
}

/// Returns the ways in which people paste two objects.
fn pastes(a: &str, b: &str) -> Vec<String> {
    let prompts = [
        "$ ",
        "# ",
        "me@box:~/my work$ ",
        "[root@node-1 ~]# ",
        "(venv) me@mac shop % ",
        "PS C:\\Users\\Ann Lee> ",
        "C:\\>",
        "➜  shop git:(main) ✗ ",
        "\nme@box MINGW64 ~\n$ ",
        "~/shop on main\n❯ ",
        "",
    ];
    let indented = |text: &str| String::from_iter(text.lines().map(|it| format!("    {it}\n")));
    let behind = |gutter: &str, text: &str| {
        let lines = text.lines().enumerate();
        String::from_iter(
            lines.map(|(n, it)| gutter.replace('N', &(n * 7).to_string()) + it + "\n"),
        )
    };
    let coloured = |text: &str| text.replace("kind", "\x1b[36mkind\x1b[0m");
    let mut all = Vec::from_iter(prompts.map(|it| format!("{it}{GET}\n{a}{it}{GET}\n{b}{it}")));
    all.extend([
        format!("{a}$ k get po -ojson\n{b}$ "),
        format!("$ cd shop\n$ cat a.yaml\n{a}$ {GET} > b.yaml\n$ cat b.yaml\n{b}$ exit\n"),
        format!("I ran `{GET}`.\nIt gave:\n\n```yaml\n{a}```\n\n- And: this\n\n~~~\n{b}~~~\nWhy?"),
        format!("```console\n$ {GET}\n```\ngives\n```\n{a}```\n```sh\n$ {GET}\n{b}$\n```\n"),
        format!("h2. Pods\n{{code:yaml}}\n{a}{{code}}\nand\n{{noformat}}\n{b}{{noformat}}\n"),
        format!("look\n```{}```\n```{}```", a.trim_end(), b.trim_end()),
        format!("see ```this``` and ```{}``` or ```{}```, thanks", a.trim_end(), b.trim_end()),
        format!("web: ```{}```\nand then ```\n{b}``` is all", a.trim_end()),
        format!(
            "See {{code:yaml}}{}{{code}} and {{noformat}}{}{{noformat}}",
            a.trim_end(),
            b.trim_end()
        ),
        format!("```\n{a}```\nand\n{}", behind("> ", &format!("```yaml\n{b}```"))),
        behind("> > ", &format!("$ {GET}\n{a}$ {GET}\n{b}")),
        behind("test\tClean up\t2026-03-02T09:00:01.NZ ", &format!("+ {GET}\n{a}+ {GET}\n{b}")),
        format!("\x1b]0;me\x07\x1b[1m$\x1b[0m {GET}\n\r{}$ {GET}\n{}", coloured(a), coloured(b)),
        format!("\u{200b}{a}---\n\u{feff}{b}"),
        indented(&format!("$ {GET}\n{a}$ {GET}\n{b}")),
        format!("$ {GET}\n{a}$ {GET}\n{b}$ ").replace('\n', "\r\n"),
    ]);
    all
}

#[test]
fn a_paste_reads_as_the_clean_file_does() {
    for (second, question, code) in
        [(HELD, "pod held web --stuck-after=0s", 3), (DB, "pod db web", 0)]
    {
        let clean = why(question, format!("{WEB}---\n{second}")).exits(code);
        let mixed = format!("$ {GET}\n{}$ {GET}\n{second}", json(WEB));
        let [a, b] = [WEB, second].map(|it| serde_saphyr::from_str::<Value>(it).unwrap());
        let others = vec![
            mixed,
            format!("$ kubectl get --raw /a\n{a}$ kubectl get --raw /b\n{b}ann@box:~$ "),
            format!("{a:#}[root@node-1 ~]# curl $URL\n{b:#}[root@node-1 ~]# "),
            format!("[{a},{b}]ann@box:~$ "),
            format!("look ```{a}``` and {{code}}{b}{{code}}"),
        ];
        let all = [pastes(WEB, second), pastes(&json(WEB), &json(second)), others];
        for paste in all.concat() {
            assert_eq!(why(question, &paste), clean, "{paste}");
        }
    }
}

#[test]
fn other_output_and_prose_are_harmless_beside_the_deletion_that_they_tell_of() {
    let question = "pod/held --stuck-after=0s";
    let clean = why(question, HELD).exits(3);
    let table = "NAME   STATUS\nheld   Terminating\nweb    Running\n";
    for paste in [
        format!("$ kubectl delete pod held\npod \"held\" deleted\n^C\n$ {GET}\n{HELD}Any idea?"),
        format!("$ kubectl get pods\n{table}$ {GET}\n{HELD}"),
        format!(
            "$ kubectl apply -f - <<END\n> apiVersion: v1\n> kind: Pod\n> metadata: {{name: held, namespace: shop}}\n> END\n$ {GET}\n{HELD}"
        ),
        format!("It is stuck in Terminating.\n```\n{table}```\n```\n{HELD}```"),
    ] {
        assert_eq!(why(question, &paste), clean, "{paste}");
    }
}

#[test]
fn what_is_dropped_is_never_an_all_clear() {
    let cut = &HELD[HELD.find("  deletionTimestamp").unwrap()..];
    for (lines, cause) in [
        (
            format!("$ {GET}\nbash: kubectl: command not found\n"),
            "line 2 is what a command printed",
        ),
        (format!("$ {GET}\nPlease sign in, hunter2\n"), "line 2 is what a command printed"),
        (format!("$ {GET}\n<html>\n"), "line 2 is what a command printed"),
        (format!("$ {GET}\nerror: it timed out\n"), "it timed out"),
        (format!("$ {GET} 2>/dev/null\n"), "line 1 is a command that printed nothing"),
        ("$ ./save.sh\nKilled\n".to_owned(), "line 2 is output that holds no object"),
        ("$ kubectl get ns\nNAME  STATUS\nci  Terminating\n".to_owned(), "line 3 shows that"),
        ("It is stuck in Terminating\n".to_owned(), "line 1 speaks of a deletion"),
        (cut.to_owned(), "is deleting"),
        ("> deletionTimestamp: &quot;2026-03-02T09:00:00Z&quot;\n".to_owned(), "line 1 shows that"),
        ("> apiVersion: v1\n> kind: List\n> items: []\n> error: denied\n".to_owned(), "denied"),
    ] {
        let paste = format!("{lines}$ {GET}\n{WEB}");
        for paste in [format!("```\n{paste}```\n"), paste] {
            let run = why("-A", &paste).exits(4).never_says("hunter2");
            assert!(paste.starts_with('`') || run.stdout.contains(cause), "{paste}{}", run.stdout);
        }
    }
    why("-A", format!("$ {GET}\n{WEB}Connection reset by peer\n$ ")).exits(4);
    let another = format!("$ kubectl get ns\nci  Terminating\n$ {GET}\n{HELD}");
    why("-A --stuck-after=0s", another).exits(3).prints("line 2 shows that something is deleting");
}

#[test]
fn a_prompt_or_a_fence_inside_an_object_is_a_part_of_it() {
    let notes = format!(
        "  annotations:\n    a: |\n      ```\n      $ {GET}\n      ```\n      Type ``` here,\n      or ```this```\n  name:"
    );
    let clean = format!("# This is from {GET}\n{}", HELD.replace("  name:", &notes));
    for dump in [format!("```\n{clean}```"), format!("$ {GET}\n{clean}"), clean] {
        why("-A --stuck-after=0s", dump).exits(3).never_says("Could not be read");
    }
}

#[test]
fn a_stray_line_is_named_by_its_number() {
    let list = "apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Pod\n  metadata: {name: a}\n";
    for dump in [
        format!("{WEB}Access denied: hunter2\n"),
        format!("{list}refused: hunter2\n"),
        format!("look ```{WEB}fatal: hunter2```"),
    ] {
        why("-A", dump).exits(4).prints("line 7 is no part of an object").never_says("hunter2");
    }
    let paste = format!("look ```{}``` and ```{DB}$ {GET}\nKilled```", WEB.trim_end());
    why("-A", paste).exits(4).prints("line 13 is what a command printed");
}

#[test]
fn a_pasted_table_is_refused_as_a_table() {
    why("-A", "$ kubectl get ns\nNAME  STATUS\nci  Terminating\n$ ").fails(1, "it is a table");
}

#[test]
fn a_paste_in_a_large_dump_is_read_again_without_its_prompts() {
    let ballast = format!("{DB}data:\n  a: {}\n", "x".repeat(1 << 20));
    let sandbox = Sandbox::new().file("all.txt", format!("$ {GET}\n{ballast}$ {GET}\n{WEB}$ "));
    sandbox.run("why pod/web -f all.txt").exits(0).prints("is not deleting");
}

#[test]
fn sentences_around_an_object_need_no_fence() {
    let question = "-A --stuck-after=0s";
    let clean = why(question, HELD).exits(3);
    for object in [HELD.to_owned(), json(HELD)] {
        assert_eq!(why(question, format!("Hi, this is stuck\n{object}Thanks\n")), clean);
    }
    why("-A", format!("the proxy has hung up\n{WEB}")).exits(4).prints("line 1");
}

#[test]
fn an_object_under_a_caption_is_not_taken_for_a_field() {
    let indented = String::from_iter(HELD.lines().map(|line| format!("    {line}\n")));
    for caption in ["Output", "stuck"] {
        why("-A", format!("{WEB}\n{caption}:\n\n{indented}"))
            .exits(4)
            .prints("is deleting, and is not saved");
    }
}
