//! Logs go to stderr only: stdout belongs to the protocol or to the result.

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

pub(crate) fn start(level: &str) {
    let level = level.parse().unwrap_or(LevelFilter::INFO);
    // Below errors, `rmcp` logs whole requests, and a request can hold a secret.
    let targets = Targets::new().with_target("agentrules", level).with_default(level.min(LevelFilter::ERROR));
    let lines =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(targets).with(lines)).ok();
}
