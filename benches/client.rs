//! An MCP client with no thread of its own, so that a round trip holds as little of the client as it can.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub(crate) struct Client {
    server: Child,
    stdout: BufReader<ChildStdout>,
    line: String,
    last_id: u64,
}

impl Client {
    /// Starts a server, and opens it with a revision that still has `ping`.
    pub(crate) fn open(sandbox: &Sandbox) -> Self {
        let mut command = sandbox.command(&[]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let stdout = BufReader::with_capacity(1 << 18, server.stdout.take().unwrap());
        let mut client = Self { server, stdout, line: String::new(), last_id: 0 };
        let info = json!({"name": "bench", "version": "1.0.0"});
        client.request("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info}));
        client.send("{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n");
        client
    }

    /// The result, and the time from the request's first byte to the answer's last.
    pub(crate) fn request(&mut self, method: &str, params: Value) -> (Value, Duration) {
        self.last_id += 1;
        let line = format!("{}\n", json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        let sent = Instant::now();
        self.send(&line);
        loop {
            let (mut message, arrived) = self.receive();
            if message["id"] == self.last_id {
                assert!(message["result"].is_object() && message["result"]["isError"] != true, "{message}");
                return (message["result"].take(), arrived - sent);
            }
        }
    }

    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> (Value, Duration) {
        let (mut result, time) = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        (result["structuredContent"].take(), time)
    }

    pub(crate) fn wait_for(&mut self, notification: &str) {
        while self.receive().0["method"] != notification {}
    }

    pub(crate) fn server_id(&self) -> u32 {
        self.server.id()
    }

    fn send(&mut self, line: &str) {
        self.server.stdin.as_mut().unwrap().write_all(line.as_bytes()).unwrap();
    }

    fn receive(&mut self) -> (Value, Instant) {
        self.line.clear();
        assert!(self.stdout.read_line(&mut self.line).unwrap() > 0, "the server ended");
        let arrived = Instant::now();
        (serde_json::from_str(&self.line).unwrap(), arrived)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
