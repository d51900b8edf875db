//! Times the normalizer beside its peers, checks that all give the same bytes, and prints Markdown tables.

mod inputs;
mod oracle;
mod peers;
mod race;
mod tables;

use std::time::Duration;

use clap::{Parser, ValueEnum};

/// Time tribunal-normalizer beside its peers. Build with --release.
#[derive(Parser)]
struct Args {
    /// The tables to print; all of them by default
    tables: Vec<Table>,
    /// Seconds to spend on each row
    #[arg(long, default_value_t = 2.0)]
    seconds: f64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    Catalog,
    Oracle,
    Rejected,
    Context,
    Preview,
    Scaling,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    anyhow::ensure!(!cfg!(debug_assertions), "a debug build measures nothing; run with --release");
    let budget = Duration::try_from_secs_f64(args.seconds)?;
    for table in if args.tables.is_empty() { Table::value_variants() } else { &args.tables } {
        match table {
            Table::Catalog => tables::catalog(budget),
            Table::Oracle => tables::oracle(budget),
            Table::Rejected => tables::rejected(budget),
            Table::Context => tables::context(budget),
            Table::Preview => tables::preview(budget),
            Table::Scaling => tables::scaling(budget),
        }?;
        println!();
    }
    Ok(())
}
