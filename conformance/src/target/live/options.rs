//! The command-line options for real time.

use ttlsim_engine::Span;

use crate::target::outside::OutsideOption;

#[derive(clap::Args, Clone, Debug)]
#[group(id = "real_time")]
#[command(next_help_heading = "Real time")]
pub struct Options {
    /// Whether a server that we start has its clock held [default: held; a URL's is always real]
    #[arg(long, value_enum)]
    pub clock: Option<ClockKind>,
    /// Let scenarios do anything to the server at a URL, which ERASES ALL ITS DATABASES
    #[arg(long)]
    pub disposable: bool,
    /// Skip a scenario that would wait longer than this in all
    #[arg(long, value_name = "DURATION", default_value = "3s", value_parser = ttlsim_sim::scenario::read::duration)]
    pub max_wait: Span,
    #[command(flatten)]
    pub outside: OutsideOption,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockKind {
    Held,
    Real,
}
