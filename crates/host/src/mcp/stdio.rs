//! Serves on stdin and stdout, until the input ends and every request has its answer.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::time::Duration;

use agentrules_domain::base::json;
use agentrules_domain::rules::Reach;
use rmcp::model::{ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{RoleServer, ServiceExt};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::watch;

use super::McpServer;
use crate::app::error::Result;
use crate::app::{App, Backend, LocalBackend, sync};

/// The client's first requests have the cores to themselves for this long. Then the rules' words are indexed.
const OPENING: Duration = Duration::from_millis(100);

pub(crate) fn serve_stdio(app: App) -> Result<()> {
    let backend = Arc::new(LocalBackend::live(app));
    let rules = agentrules_domain::base::text::counted(backend.loader().snapshot().listed().count(), "rule");
    tracing::info!("serving {rules} of {}", backend.app().project.root.display());
    if io::stdin().is_terminal() {
        tracing::info!(
            "waiting for an MCP client on stdin; Ctrl-D ends this, and `agentrules --help` lists the commands"
        );
    }
    crate::app::logging::follow_problems(backend.app(), backend.loader());
    let member = Arc::clone(&backend);
    std::thread::spawn(move || keep_in_step(&member));

    if backend.app().settings.server.offers("rules") {
        let searched = Arc::clone(&backend);
        std::thread::spawn(move || {
            std::thread::sleep(OPENING);
            searched.loader().snapshot().prepare_search();
        });
    }
    let server = McpServer::for_stdio(backend);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        let (input, output) = rmcp::transport::io::stdio_pipes();
        let inner = AsyncRwTransport::new_server(mended(input), output);
        let transport = Draining { inner, pending: watch::Sender::default(), closing: server.closing() };
        match server.serve(transport).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    });
    // A read of stdin cannot be cancelled, so it is not waited for.
    runtime.shutdown_background();
    result
}

/// The same lines without lone surrogates, for which `rmcp` would drop a request unanswered.
fn mended(input: impl AsyncRead + Send + Unpin + 'static) -> DuplexStream {
    let (mut writer, reader) = tokio::io::duplex(64 << 10);
    // A last line counts even without its newline.
    let mut lines = BufReader::new(input.chain(b"\n".as_slice()));
    tokio::spawn(async move {
        let mut line = Vec::new();
        while lines.read_until(b'\n', &mut line).await? > 0 {
            json::mend_surrogates(&mut line);
            writer.write_all(&std::mem::take(&mut line)).await?;
        }
        io::Result::Ok(())
    });
    reader
}

/// The exchange with the team, for someone who is in one or joins one later.
fn keep_in_step(local: &LocalBackend) {
    let mut told = None;
    loop {
        let result = sync::run(local);
        if matches!(result, Ok(Some(_))) {
            local.loader.reload(Reach::Known);
        }
        let fault = result.err().map(|error| error.to_string());
        fault.iter().filter(|_| fault != told).for_each(|fault| tracing::warn!("{fault}"));
        told = fault;
        std::thread::sleep(Duration::from_secs(local.app.settings.team.sync_seconds));
    }
}

/// Holds the end of input back until every request is answered. `rmcp` alone gives them five seconds.
struct Draining<T> {
    inner: T,
    pending: watch::Sender<HashSet<RequestId>>,
    closing: watch::Sender<bool>,
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Draining<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = std::result::Result<(), T::Error>> + Send + 'static {
        let answered = match &message {
            JsonRpcMessage::Response(response) => Some(response.id.clone()),
            JsonRpcMessage::Error(error) => error.id.clone(),
            _ => None,
        };
        let sending = self.inner.send(message);
        let pending = self.pending.clone();
        async move {
            let result = sending.await;
            pending.send_if_modified(|pending| answered.is_some_and(|id| pending.remove(&id)));
            result
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while !*self.closing.borrow() {
            let Some(message) = self.inner.receive().await else { break };
            match &message {
                JsonRpcMessage::Request(request) => self.pending.send_modify(|ids| _ = ids.insert(request.id.clone())),
                JsonRpcMessage::Notification(sent) => {
                    if let ClientNotification::CancelledNotification(cancelled) = &sent.notification
                        && let Some(id) = &cancelled.params.request_id
                    {
                        self.pending.send_modify(|ids| _ = ids.remove(id));
                    }
                }
                // We send no requests, and a stray answer before the first request would end the server.
                _ => continue,
            }
            return Some(message);
        }
        self.closing.send_replace(true);
        self.pending.subscribe().wait_for(HashSet::is_empty).await.ok();
        None
    }

    async fn close(&mut self) -> std::result::Result<(), T::Error> {
        self.inner.close().await
    }
}
