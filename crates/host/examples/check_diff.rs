//! Runs all checks on a diff from stdin: `git diff | cargo run --example check_diff`.

use std::io::{self, Write};
use std::process::ExitCode;

use agentrules::{Plan, Project, Severity};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let project = Project::open(".")?;
    let findings = project.check_diff(&io::read_to_string(io::stdin())?, &Plan::default().files(10).lines(400))?;
    for finding in &findings {
        let path = finding.path.as_deref().unwrap_or("the change");
        writeln!(io::stdout(), "{path}:{}: [{}] {}", finding.line.unwrap_or(1), finding.rule, finding.message)?;
    }
    Ok(u8::from(findings.iter().any(|finding| finding.severity == Severity::Error)).into())
}
