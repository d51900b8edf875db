//! Files as each release wrote them, which must open unchanged in every later version. They are in
//! `harness/tests/stored`. If one of these tests fails, mend the program and leave the files as they are.

mod format_1;
mod v0_2_0;
