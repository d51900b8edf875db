//! The command line and its help text.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

const EXAMPLES: &str = r#"Examples:
  normalizer catalog --enrich batch.jsonl
  normalizer context request.json
  echo '{"title": "Tea & Bread", "quantity": 2}' | normalizer preview --html

Exit status:
  0  accepted, or not computed
  1  rejected: stdout has the contract's error line, and stderr explains it
  2  a usage or I/O error"#;

const CATALOG_EXAMPLES: &str = r#"Examples:
  echo '{"id": "widget-1", "label": " Hex bolt ", "quantity": 3}' | normalizer catalog --enrich
  normalizer catalog --enrich --fixture providers.json batch.jsonl

A fixture file looks like this, and the other kinds are missing, timeout and malformed:
  {"ids": {"widget-1": {"kind": "found", "category_code": 7}, "blocked-vendor": {"kind": "denied"}}}"#;

const CONTEXT_EXAMPLES: &str = r#"Example:
  echo '{"tsc_version": "2.0", "subject": {"kind": "agent"}, "action": {"kind": "tool_call"},
         "provenance": {"source": "client_asserted"}}' | normalizer context"#;

const PREVIEW_EXAMPLES: &str = r#"Examples:
  echo '{"title": "Tea & Bread", "quantity": 2}' | normalizer preview --html
  normalizer preview --absent"#;

/// Normalize JSON under one of three contracts, and print the contract's one line.
#[derive(Parser)]
#[command(name = "normalizer", version, after_help = EXAMPLES)]
#[command(subcommand_value_name = "CONTRACT", subcommand_help_heading = "Contracts")]
pub struct Cli {
    #[command(subcommand)]
    pub contract: Contract,
}

#[derive(Subcommand)]
pub enum Contract {
    /// Check and normalize a batch of records, one JSON object a line
    #[command(after_help = CATALOG_EXAMPLES)]
    Catalog {
        /// Look each id up in the fixture table, and add its category
        #[arg(long, conflicts_with = "worker")]
        enrich: bool,
        /// The table for --enrich, in place of the built-in one
        #[arg(long, value_name = "FILE")]
        fixture: Option<PathBuf>,
        #[command(flatten)]
        source: Source,
    },
    /// Normalize a security context, hash it and give a verdict
    #[command(after_help = CONTEXT_EXAMPLES)]
    Context {
        #[command(flatten)]
        source: Source,
    },
    /// Take a title and a quantity through the byte, parse, schema and domain gates
    #[command(after_help = PREVIEW_EXAMPLES)]
    Preview {
        /// Answer for no input at all; nothing is read
        #[arg(long, conflicts_with = "worker")]
        absent: bool,
        /// Add `htmlText`, the accepted title escaped for HTML
        #[arg(long, conflicts_with = "worker")]
        html: bool,
        #[command(flatten)]
        source: Source,
    },
}

#[derive(Args)]
pub struct Source {
    /// The file to read; stdin if it is absent or `-`
    pub input: Option<PathBuf>,
    /// Answer requests in Tribunal's worker protocol; each brings its own options
    #[arg(long, conflicts_with = "input")]
    pub worker: bool,
}
