//! What a worker of anyone's may report beside its answers, and replies that share a write.

mod support;

use std::time::Duration;

use tribunal_bridge::probe::Operand;
use tribunal_bridge::protocol::Wishes;
use tribunal_bridge::{Answer, Deadlines, FaultKind, Implementation, Options, Program, Request, Worker};

/// It writes its replies only when it has read all that it was sent. An input says what to reply.
const HOLDING: &str = r#"
import io, json, os
held = []
class Requests(io.RawIOBase):
    def readable(self): return True
    def readinto(self, buffer):
        os.write(1, b"".join(held))
        held.clear()
        return os.readv(0, [buffer])
requests, wishes = io.BufferedReader(Requests()), {}
for line in requests:
    verb, mark, number, length, _ = line.split(b" ", 4)
    body = requests.read(int(length))
    if verb == b"hello":
        wishes, kind, body = json.loads(body) if body else wishes, b"ready/1", b""
    elif body == b"die":
        os._exit(7)
    elif body == b"wishes":
        kind, body = b"output", json.dumps(wishes).encode()
    else:
        kind, _, body = body.partition(b"|")
    held.append(b"reply %b %b %b %d\n%bend\n" % (mark, number, kind, len(body), body))
"#;

fn worker() -> Worker {
    Worker::new(
        Program::new(support::usual_python(), ["-S", "-c", HOLDING], ".".into()),
        Deadlines::default(),
    )
}

fn ask(worker: &Worker, wishes: Wishes, inputs: &[&str]) -> Vec<Answer> {
    let requests =
        Vec::from_iter(inputs.iter().map(|input| Request::new(input.as_bytes(), Options::default())));
    let mut answers = vec![None; inputs.len()];
    worker.run_with(wishes, &requests, &mut |index, answer| answers[index] = Some(answer)).unwrap();
    answers.into_iter().map(Option::unwrap).collect()
}

#[test]
fn each_part_is_read_and_an_unknown_one_is_passed_over() {
    let study = r#"{"comparisons": [[7, "equal", {"text": "a"}, {"text": "b"}]]}"#;
    let reply = format!(
        "observed|output later=2 trace=4 time=4 study={}\n..\x01\x01\0\x001500{study}body",
        study.len()
    );
    let answer = ask(&worker(), Wishes::default(), &[&reply]).remove(0);
    let observation = answer.observation.unwrap();
    assert_eq!(answer.outcome.output(), Some(&b"body"[..]));
    assert_eq!((observation.trace, observation.time), (vec![257], Some(Duration::from_nanos(1500))));
    assert_eq!(observation.study.unwrap().comparisons[0].right, Operand::Text(b"b".into()));
}

#[test]
fn a_process_is_lost_unless_the_worker_says_otherwise() {
    let replies =
        ["timed-out|", "observed|timed-out trace=0\n", "observed|timed-out alive=0\n", "fault|", "die"];
    let answers = ask(&worker(), Wishes::default(), &replies);
    assert_eq!(
        Vec::from_iter(answers.iter().map(|answer| answer.is_process_lost)),
        [true, true, false, false, true]
    );
}

#[test]
fn an_envelope_that_cannot_be_read_is_a_fault() {
    let replies =
        ["observed|output", "observed|output trace=9\n", "observed|output 4\nbody", "observed|observed\n"];
    for answer in ask(&worker(), Wishes::default(), &replies) {
        assert_eq!(answer.outcome.fault_kind(), Some(FaultKind::Protocol));
    }
}

#[test]
fn wishes_come_with_a_hello_and_only_when_they_change() {
    let worker = worker();
    let told = |wishes| {
        String::from_utf8_lossy(ask(&worker, wishes, &["wishes"])[0].outcome.output().unwrap()).into_owned()
    };
    assert_eq!(told(Wishes::default()), "{}");
    assert_eq!(
        told(Wishes { study: Some(3), time: true, ..Wishes::default() }),
        r#"{"study": 3, "time": true}"#
    );
    assert_eq!(told(Wishes::default()), r#"{"study": null, "time": false}"#);
}

#[test]
fn a_death_that_takes_held_replies_with_it_fails_only_its_own_request() {
    let replies = Vec::from_iter((0..200).map(|number| format!("output|{number}")));
    let mut inputs = Vec::from_iter(replies.iter().map(String::as_str));
    inputs[150] = "die";
    let answers = ask(&worker(), Wishes::default(), &inputs);
    assert_eq!(Vec::from_iter((0..200).filter(|index| answers[*index].outcome.output().is_none())), [150]);
}
