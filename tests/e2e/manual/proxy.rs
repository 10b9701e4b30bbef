//! The manual's reverse proxy, with a real Caddy on loopback and a certificate of its own making.

use std::net::TcpListener;
use std::process::{Child, Stdio};

use crate::harness::http::Http;
use crate::harness::{Run, Sandbox, assert_mentions};

pub(super) const NAME: &str = "rules.example.com";

struct Caddy(Child);

impl Drop for Caddy {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub(super) fn serves_over_tls(sandbox: &Sandbox, caddyfile: &str, server: &Http) {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let options = format!(
        "{{\nadmin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n\
         https_port {port}\nstorage file_system caddy\n}}\n"
    );
    sandbox
        .write("Caddyfile", options + &caddyfile.replace("127.0.0.1:7878", server.url.trim_start_matches("http://")));
    let _caddy = Caddy(sandbox.program("caddy").arg("run").stderr(Stdio::null()).spawn().unwrap());

    let token = sandbox.token("behind-the-proxy", "reader");
    let request = format!(
        "curl --fail --silent --show-error --retry 30 --retry-delay 1 --retry-all-errors --resolve {NAME}:{port}:127.0.0.1 \
         --cacert caddy/pki/authorities/local/root.crt -H 'Authorization: Bearer {token}' \
         -H 'Origin: https://{NAME}:{port}' -d '{{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"}}' \
         https://{NAME}:{port}/mcp"
    );
    assert_mentions(&Run::of(sandbox.program("sh").args(["-c", &request]), "").exits(0).stdout, &["query_rules"]);
}
