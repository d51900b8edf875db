//! Rust types as Python classes.

use std::cell::Cell;
use std::fmt;

use serde::{Deserialize, Serialize};
use tribunal_bridge::Closure;
use tribunal_bridge::port::{Class, Module, Raise};
use tribunal_bridge::value::Value;

use crate::{NOT_PORTED, UNUSABLE, check};

/// It has serde's traits too, which must not make it a plain value.
#[derive(Clone, PartialEq, PartialOrd, Serialize, Deserialize)]
struct Version(u32);

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

#[derive(Default)]
struct Stack(Vec<Version>);

impl Stack {
    fn top(&self) -> Option<&Version> {
        self.0.last()
    }
}

fn module() -> Closure {
    let version = Class::<Version>::new("Version", |text: &str| text.parse().map(Version))
        .attribute("major", |it: &Version| it.0)
        .setter("major", |it: &mut Version, major: u32| it.0 = major)
        .method("next", |it: Version| Version(it.0 + 1))
        .method("__radd__", |it: &Version, n: u32| Version(it.0 + n))
        .method("__call__", |it: &Version, n: u32| it.0 * n)
        .static_method("zero", || Version(0))
        .ordered()
        .displayed();
    let stack = Class::new("Stack", Stack::default)
        .using::<Version>()
        .method("push", |it: &mut Stack, item: Version| it.0.push(item))
        .method("pop", |it: &mut Stack| it.0.pop().ok_or(Raise::new("IndexError", "empty")))
        .method("drain", |it: &mut Stack, other: &mut Stack| it.0.append(&mut other.0))
        .method("top", Stack::top)
        .method("__len__", |it: &Stack| it.0.len())
        .method("__iter__", |it: &Stack| it.0.clone())
        .method("__repr__", |it: &Stack| format!("Stack of {}", it.0.len()));
    let module =
        Module::new().class(version).class(stack).constant("Order.UP", "up").constant("SIZES", [1, 2]);
    module.using::<Version>().function("last", |all: &[Version]| all.last().cloned()).into()
}

#[test]
fn objects_keep_their_state_for_one_case() {
    check(
        module(),
        &[
            (
                "s = Stack(); s.push(Version('1')); len(s); s.pop().major; s.pop()",
                "bound; None; 1; 1; raises IndexError",
            ),
            (
                "s = Stack(); t = s; t.push(Version('2')); list(s); not s",
                "bound; bound; None; [<Version major=2>]; False",
            ),
            ("s = Stack(); s.top(); bool(s); str(s)", "bound; None; False; 'Stack of 0'"),
            ("v = Version('1'); v.major = 5; str(v.next()); v(2); (1 + v).major", "bound; None; 'v6'; 10; 6"),
            ("v = Version('x'); v.major", "raises"),
            (
                "v = Version('1'); v < Version('2'); v >= v; v != v; v is None",
                "bound; True; True; False; False",
            ),
            ("last([Version.zero(), Version('3')]); last([])", "<Version major=3>; None"),
            ("Order.UP; SIZES[1]", "'up'; 2"),
            (
                "s = Stack(); s.push(Version('1')); Stack().drain(s)",
                "bound; None; None with arg1=<Stack 'Stack of 0'>",
            ),
        ],
    );
}

#[test]
fn what_a_class_lacks_is_never_an_answer() {
    check(
        module(),
        &[
            ("Stack().peek()", "not ported: it has no Stack.peek"),
            ("Stack().size", "not ported: it has no Stack.size"),
            ("Stack() == Stack()", "not ported: it has no Stack.__eq__"),
            ("bool(Version('1'))", "not ported: it has no Version.__bool__"),
            ("v = Version('1'); v.minor = 1", NOT_PORTED),
            ("Version('1') is Version('1')", NOT_PORTED),
            ("Version.one()", "not ported: it has no Version.one"),
            ("Order.DOWN", NOT_PORTED),
            ("Version('1') < 2", "undecodable..."),
            ("Stack().push(Stack())", "undecodable..."),
            ("s = Stack(); s.drain(s)", "undecodable..."),
        ],
    );
}

#[test]
fn an_object_is_shown_or_is_a_fault() {
    fn port<K>(class: Class<Cell<u8>, K>) -> Module {
        Module::new().class(class)
    }
    let bare = || Class::new("C", || Cell::new(1_u8));
    let fields = || bare().attribute("b", Cell::<u8>::get).attribute("a", |_: &Cell<u8>| 0);
    check(port(fields()), &[("C()", "<C a=0 b=1>")]);
    check(port(fields().dataclass()), &[("C()", "C(b=1, a=0)")]);
    check(port(bare()), &[("C()", "<C>"), ("c = C(); 1", "bound; 1")]);
    check(port(bare().method("__repr__", |_: &Cell<u8>| Err::<String, _>("no"))), &[("C()", UNUSABLE)]);
    check(port(bare().attribute("me", |it: Cell<u8>| it)), &[("C()", UNUSABLE)]);
    let bump = |_: &Cell<u8>, other: &Cell<u8>| other.set(2);
    check(port(fields().method("bump", bump)), &[("C().bump(C())", "None with arg1=<C a=0 b=2>")]);
    check(port(bare()).function("keep", |it: Value| it), &[("keep([C()])", "undecodable...")]);
}

#[test]
fn operands_are_worked_out_in_pythons_order() {
    #[derive(Default)]
    struct Log(Vec<u32>);
    let log = Class::new("Log", Log::default)
        .method("note", |log: &mut Log, number: u32| {
            log.0.push(number);
            number
        })
        .method("fresh", |log: &mut Log| {
            log.0.push(0);
            Log::default()
        })
        .method("seen", |log: &Log| log.0.clone())
        .method("__contains__", |_: &Log, _: u32| true)
        .method("__setitem__", |_: &mut Log, _: u32, _: u32| ())
        .setter("level", |_: &mut Log, _: u32| ());
    let module = Module::new().class(log).function("sort", |items: &mut Vec<u32>| items.sort());
    check(
        module.function("first", |items: Vec<u32>, (): ()| items[0]),
        &[
            ("a = Log(); a.note(1) not in a.fresh(); a.seen()", "bound; False; [1, 0]"),
            ("a = Log(); a.fresh()[a.note(1)] = a.note(2); a.seen()", "bound; None; [2, 0, 1]"),
            ("a = Log(); a.fresh().level = a.note(1); a.seen()", "bound; None; [1, 0]"),
            ("a = Log(); len({a.note(2), a.note(1)}); a.seen()", "bound; 2; [2, 1]"),
            ("a = [2, 1]; first(a, sort(a))", "bound; 1 with sort.arg1=[1, 2]"),
        ],
    );
}
