//! Lists are edited at random on two sides, and git is asked to merge them.

use std::collections::BTreeSet;
use std::process::Command;

use super::*;

fn merged(text: &str) -> Result<Option<Merged>> {
    merge(&Source { label: "list.toml".to_owned(), text: text.to_owned(), mark: "" })
}

/// The numbers of a list's entries and rules, in the order of its file.
#[derive(Clone, Debug, Default)]
struct Model {
    entries: Vec<u32>,
    rules: Vec<u32>,
}

impl Model {
    /// With a few items removed, and a few added. Two sides may add the same ones, which are numbered from
    /// `fresh`.
    fn edited(&self, random: &mut fastrand::Rng, fresh: u32) -> Self {
        let mut new = self.clone();
        for items in [&mut new.entries, &mut new.rules] {
            items.retain(|_| random.u8(..4) > 0);
            for number in fresh..fresh + 4 {
                let place = if random.bool() { items.len() } else { random.usize(..=items.len()) };
                if random.u8(..3) == 0 {
                    items.insert(place, number);
                }
            }
        }
        new
    }

    /// Rules have lines in common, so that git may pair a line of one with a line of another.
    fn text(&self) -> String {
        let entries =
            self.entries.iter().map(|number| format!("\"s::published::a::{number}\" = \"Later\"\n"));
        let rules = self.rules.iter().map(|number| {
            let symptom = if number % 3 == 0 { "symptom = 'differ'\n" } else { "" };
            format!("\n[[rule]]\ninput = 'r{number}_'\n{symptom}reason = \"Reason {}\"\n", number % 2)
        });
        std::iter::once("# Heading\n".to_owned()).chain(entries).chain(rules).collect()
    }
}

fn merge_file(style: &str, texts: [String; 3]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let names = ["ours", "base", "theirs"];
    names.iter().zip(texts).for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let mut git = Command::new("git");
    git.current_dir(folder.path()).env("GIT_CONFIG_GLOBAL", "/dev/null");
    let output = git.args(["merge-file", "-p"]).args(style.split(' ')).args(names).output().unwrap();
    assert!(output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn identities(text: &str) -> BTreeSet<String> {
    List::read(text).unwrap().items.iter().map(Item::identity).collect()
}

#[test]
fn nothing_is_lost_and_no_removed_rule_comes_back_unnamed() {
    let (mut joined, mut nested) = (0, 0);
    for seed in 0..120 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let style = ["--no-diff3", "--diff3", "--zdiff3"][seed as usize % 3];
        let mut base = Model::default().edited(random, 0).edited(random, 4);
        let mut base_text = base.text();
        // After two branches have merged each other, git makes the base by a merge that has longer markers.
        if seed % 4 == 0 {
            let [mut left, mut right] = [base.clone(), base.clone()];
            left.rules.push(20);
            right.rules.push(21);
            base_text =
                merge_file(&format!("{style} --marker-size=9"), [left.text(), base_text, right.text()]);
            base.rules.extend([20, 21]);
        }
        let [ours, theirs] = [(); 2].map(|()| base.edited(random, 10).text());
        let [old, own, other] = [&base.text(), &ours, &theirs].map(|text| identities(text));
        let text = merge_file(style, [ours, base_text, theirs]);
        let result = merged(&text).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
        let Some(result) = result else { continue };
        (joined, nested) = (joined + 1, nested + usize::from(text.contains("<<<<<<<<<")));

        let wanted = &(&(&own | &other) - &old) | &(&own & &other);
        let kept = identities(&result.text);
        assert!(wanted.is_subset(&kept) && kept.is_subset(&(&own | &other)), "seed {seed}:\n{text}");
        for rule in List::read(&result.text).unwrap().items.iter().filter(|item| item.is_rule()) {
            let naming = format!("kept {}", rule.describe());
            assert!(result.choices.iter().any(|choice| choice.starts_with(&naming)), "seed {seed}:\n{text}");
        }
        assert!(
            result.text.starts_with("# Heading\n") && result.text.matches('#').count() == 1,
            "{}",
            result.text
        );
    }
    assert!(joined > 60 && nested > 5, "{joined} were joined, {nested} of them nested");
}

#[test]
fn a_removal_or_an_edit_is_followed_where_the_base_shows_it() {
    let text = "<<<<<<< ours\r\n\u{feff}# Why\r\n'a::b' = 'Old'\r\n'a::new' = 'New'\r\n\
                ||||||| base\r\n'a::b' = 'Old'\r\n'a::gone' = 'Old'\r\n\
                [[rule]]\r\ninput = 'x'\r\nreason = 'Gone'\r\n\
                =======\r\n'a::b' = '''Two\r\nlines''' # Beside\r\n'a::gone' = 'Old'\r\n\
                [[rule]]\r\ninput = 'x'\r\nreason = 'Gone'\r\n>>>>>>> theirs\r\n";
    let result = merged(text).unwrap().unwrap();
    assert_eq!(result.text, "# Why\r\n'a::b' = '''Two\r\nlines''' # Beside\r\n'a::new' = 'New'\r\n");
    assert_eq!(result.lone_entries, [CaseId::written("a::new")]);
    assert_eq!(
        result.choices,
        [r#"left out the rule { input = "x", reason = "Gone" }, which one side removed"#]
    );
}

#[test]
fn what_would_not_be_a_list_is_left_to_the_user() {
    for [ours, theirs] in [
        ["[[rule]]\ninput = '('\nreason = 'Bad pattern'\n", ""],
        ["[[rule]]\ninput = 'x'\n", "'a::b' = 'No reason above'\n"],
        ["rule = [{ input = 'x', reason = 'X' }]\n", "rule = [{ input = 'y', reason = 'Y' }]\n"],
        ["'a::b' = 'Not closed\n", ""],
    ] {
        let error = merged(&format!("<<<<<<< a\n{ours}=======\n{theirs}>>>>>>> b\n")).err().unwrap();
        assert!(error.to_string().contains("list.toml:1:1: the two sides"), "{error}");
    }
}
