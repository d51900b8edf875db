//! Compiles the table of system calls into a seccomp filter.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::syscalls::{self, LENT, When};
use crate::confinement::limits::MAX_BYTES;

/// `None` if this kind of processor has no filter.
pub static FILTER: LazyLock<Option<BpfProgram>> = LazyLock::new(|| compile().ok());

fn compile() -> Result<BpfProgram, BackendError> {
    let mut rules = BTreeMap::<i64, Vec<SeccompRule>>::new();
    for (number, when, _) in syscalls::TABLE.iter().copied().flatten() {
        let own = alternatives(when)?.into_iter().map(SeccompRule::new);
        rules.entry(*number).or_default().extend(own.collect::<Result<Vec<_>, _>>()?);
    }
    // seccompiler has no action that asks a listener, so another is compiled and then replaced.
    let stand_in = SeccompAction::Trace(0);
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, stand_in.clone(), architecture)?;
    let (mut program, stand_in) = (BpfProgram::try_from(filter)?, u32::from(stand_in));
    for instruction in &mut program {
        if u32::from(instruction.code) == libc::BPF_RET | libc::BPF_K && instruction.k == stand_in {
            instruction.k = libc::SECCOMP_RET_USER_NOTIF;
        }
    }
    Ok(program)
}

/// A system call is held up if all the conditions of any one alternative hold, or if there is no alternative.
fn alternatives(when: &When) -> Result<Vec<Vec<SeccompCondition>>, BackendError> {
    use SeccompCmpOp::{Ge, Lt, MaskedEq, Ne};
    let int = |index, operator, value| SeccompCondition::new(index, SeccompCmpArgLen::Dword, operator, value);
    let long =
        |index, operator, value| SeccompCondition::new(index, SeccompCmpArgLen::Qword, operator, value);
    let has = |index, bit: i32| int(index, MaskedEq(bit as u64), bit as u64);
    let lent = |index| {
        Ok::<_, BackendError>(vec![int(index, Ge, LENT.start.into())?, int(index, Lt, LENT.end.into())?])
    };
    Ok(match *when {
        When::Always => Vec::new(),
        When::Writes(flags) => {
            let bits = [libc::O_WRONLY, libc::O_RDWR, libc::O_CREAT, libc::O_TRUNC];
            bits.into_iter().map(|bit| Ok(vec![has(flags, bit)?])).collect::<Result<_, _>>()?
        }
        When::Given(index) => vec![vec![long(index, Ne, 0)?]],
        When::NoneOf(index, values) => {
            vec![values.iter().map(|value| int(index, Ne, (*value).into())).collect::<Result<_, _>>()?]
        }
        When::Lent(descriptor) => vec![lent(descriptor)?],
        When::Large(size) => vec![vec![long(size, Ge, MAX_BYTES)?]],
        When::LargeOrLentMapping => {
            // Runtimes reserve their heaps with one of these flags, and `malloc` uses neither.
            let is_plain = int(3, MaskedEq((libc::MAP_NORESERVE | libc::MAP_FIXED) as u64), 0)?;
            let is_writable = has(2, libc::PROT_WRITE)?;
            let large = vec![long(1, Ge, MAX_BYTES)?, is_writable.clone(), is_plain];
            vec![large, [lent(4)?, vec![is_writable, has(3, libc::MAP_SHARED)?]].concat()]
        }
    })
}
