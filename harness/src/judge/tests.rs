//! The judge's tables, row by row.

use tribunal_bridge::Exception;

use super::Verdict::*;
use super::*;

fn raised(class: &str, bases: &[&str]) -> Outcome {
    let bases = bases.iter().map(|base| base.to_string()).collect();
    Outcome::Raised(Exception { class: class.to_owned(), bases, message: String::new() })
}

fn outcome(letter: char) -> Outcome {
    match letter {
        'L' => raised("LookupError", &[]),
        'K' => raised("KeyError", &["LookupError"]),
        'E' => raised("Exception", &[]),
        'N' => raised("NameError", &["Exception"]),
        'A' => raised("AttributeError", &["Exception"]),
        'F' => raised("FrozenInstanceError", &["AttributeError"]),
        'G' => raised("ExceptionGroup", &[]),
        'H' => raised("ExceptionGroup", &["holds_NameError"]),
        'V' => raised("ValueError", &[]),
        '#' => Outcome::fault(FaultKind::Undecodable, ""),
        'R' | 'r' => Outcome::Rejected(letter.to_string()),
        '?' => Outcome::Abstained(String::new()),
        '!' => Outcome::fault(FaultKind::Crash, ""),
        'W' => Outcome::fault(FaultKind::BadOutput, ""),
        'S' => Outcome::fault(FaultKind::Stopped, ""),
        'M' => Outcome::fault(FaultKind::OverLimit, ""),
        '_' => Outcome::Output(Vec::new()),
        _ => Outcome::Output(vec![letter as u8]),
    }
}

#[test]
fn each_row_of_oracle_and_candidate() {
    let rows = [
        (Agreement::Same, &["aa", "Rr", "LK", "KR", "RK"][..]),
        (
            Agreement::Different,
            &["ab", "aR", "KL", "a?", "a#", "a!", "?!", "!?", "!a", "!!", "aS", "RS", "?S", "Wa", "W!"],
        ),
        (
            Agreement::PassedOver,
            &["?a", "??", "?#", "#a", "##", "#!", "Sa", "SS", "S!", "Ma", "M!", "aM", "W#", "W?"],
        ),
    ];
    for (expected, row) in
        rows.iter().flat_map(|(expected, rows)| rows.iter().map(move |row| (expected, row)))
    {
        let sides: Vec<_> = row.chars().map(outcome).collect();
        assert_eq!(Judge::default().agreement(&sides[0], &sides[1]), *expected, "{row}");
    }
}

#[test]
fn a_mistake_agrees_only_with_the_same_one_from_the_oracle() {
    let rows = [
        (Pass, &["NNN", "N-N", "RAA", "RAR", "AAF", "R-F", "GHH", "GHG"][..]),
        (CandidateWrong, &["R-N", "R-A", "RRN", "RVN", "VVN", "EEN", "AAN", "RAN", "GGH", "R-H"]),
        (FrozenStale, &["VNN"]),
    ];
    for settings in ["", "ignore = ['exception-class']"] {
        let judge = Judge::new(Io::default(), toml::from_str(settings).unwrap());
        for (expected, row) in
            rows.iter().flat_map(|(verdict, rows)| rows.iter().map(move |row| (verdict, row)))
        {
            let sides = Vec::from_iter(row.chars().map(|letter| (letter != '-').then(|| outcome(letter))));
            let (frozen, candidate) = (sides[0].as_ref().unwrap(), sides[2].as_ref().unwrap());
            assert_eq!(
                judge.verdict(Some(frozen), sides[1].as_ref(), candidate),
                *expected,
                "{row} {settings}"
            );
            if *expected == CandidateWrong {
                let reference = sides[1].as_ref().unwrap_or(frozen);
                assert_eq!(judge.agreement(reference, candidate), Agreement::Different, "{row}");
                assert!(judge.loosening_that_accepts(reference, candidate).is_none(), "{row}");
                assert!(!reference.agrees_with(candidate), "{row}");
            }
        }
    }
}

#[test]
fn so_does_one_in_a_later_step_or_at_the_end_of_an_iterator() {
    let judge = Judge::new(Io::CALLS, toml::from_str("ignore = ['exception-class']").unwrap());
    let answer = |text: &str| Io::CALLS.read_answer(text.into()).unwrap();
    for [frozen, mistaken] in [
        ["1; raises", "1; raises NameError"],
        ["1; raises ValueError", "1; raises UnboundLocalError(NameError)"],
        ["1; raises ExceptionGroup", "1; raises ExceptionGroup(holds_ImportError)"],
        ["iter([1], raises=ValueError)", "iter([1], raises=AttributeError)"],
    ] {
        assert!(!judge.agrees(&answer(frozen), &answer(mistaken)), "{mistaken}");
        assert!(judge.agrees(&answer(mistaken), &answer(frozen)), "{mistaken}");
    }
    let (pinned, both) = (answer("1; raises"), answer("1; raises AttributeError"));
    assert_eq!(judge.verdict(Some(&pinned), Some(&both), &both), Pass);
}

#[test]
fn each_row_of_frozen_oracle_and_candidate() {
    let rows = [
        ("aaa", Pass),
        ("RrR", Pass),
        ("a-a", Pass),
        ("LLK", Pass),
        ("KKR", Pass),
        ("KKL", CandidateWrong),
        ("K-V", CandidateWrong),
        ("RKV", CandidateWrong),
        ("KVK", OracleDrifted),
        ("aab", CandidateWrong),
        ("a-b", CandidateWrong),
        ("__R", CandidateWrong),
        ("RR_", CandidateWrong),
        ("RR!", CandidateFault),
        ("aa?", CandidateAbstained),
        ("aba", OracleDrifted),
        ("abb", FrozenStale),
        ("abc", AllDisagree),
        ("ab!", AllDisagree),
        ("a!a", OracleFault),
        ("a!!", OracleFault),
        ("a??", OracleFault),
        ("-aa", Unfrozen),
    ];
    for (row, expected) in rows {
        let sides: Vec<_> = row.chars().map(|letter| (letter != '-').then(|| outcome(letter))).collect();
        let verdict =
            Judge::default().verdict(sides[0].as_ref(), sides[1].as_ref(), sides[2].as_ref().unwrap());
        assert_eq!(verdict, expected, "{row}");
        let oracle_is_sound = sides[0]
            .as_ref()
            .is_some_and(|frozen| sides[1].as_ref().is_none_or(|oracle| frozen.agrees_with(oracle)));
        assert_eq!(verdict.blames_suite(), !oracle_is_sound, "{row}");
    }
}
