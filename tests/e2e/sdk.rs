//! The official TypeScript client, which no one here wrote, against the server.

use crate::harness::{BINARY, Run, Sandbox, repository};

#[test]
#[ignore = "needs Node.js and `npm ci --prefix tests/sdk`"]
fn the_official_client_lists_reads_queries_gets_a_prompt_and_sees_a_reload() {
    let sandbox = Sandbox::new();
    let run = Run::of(sandbox.program("node").arg(repository("tests/sdk/client.js")).arg(BINARY), "");
    assert_eq!(run.exits(0).stdout, "ok\n");
}
