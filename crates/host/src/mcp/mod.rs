//! The MCP server: rules as resources, prompts, and the tools. It only translates to and from the domain.

mod changes;
mod prompts;
mod resources;
mod stdio;
mod tools;

use std::sync::Arc;

use agentrules_domain::rules::Library;
use changes::Changes;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse, Implementation,
    InitializeRequestParams, InitializeResult, ListPromptsResult, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig,
    SubscribeRequestParams, SubscriptionFilter, UnsubscribeRequestParams,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
pub(crate) use stdio::serve_stdio;
use tools::Tool;

use crate::app::App;
use crate::guarding::Guarding;
use crate::remembering::Remembering;
use crate::wire::Status;

const INSTRUCTIONS: &str = "This server holds the project's rules for coding agents. Before you create or edit files, \
    call query_rules with `files` set to their paths, and follow the rules that it returns. When you start on a topic \
    such as testing or releases, call it with `query`. Ask again after your context is compacted.";

type Context = RequestContext<RoleServer>;
type Reply<T> = Result<T, ErrorData>;

/// What tools and resources work on.
struct State {
    app: App,
    library: Arc<Library>,
    watching: bool,
    guarding: Guarding,
    /// Stands for the conversation of a caller that names none.
    conversation: String,
}

/// Who calls a tool.
struct Visitor {
    /// The name that its client gives itself.
    client: String,
}

impl State {
    fn remembering(&self, visitor: &Visitor) -> Remembering<'_> {
        self.app.remembering(&visitor.client)
    }

    fn status(&self) -> Status {
        Status::of(&self.app, &self.library.snapshot(), self.watching)
    }
}

struct Server {
    state: Arc<State>,
    tools: Vec<Tool>,
    changes: Changes,
    /// Tools run off the async thread, and this keeps them in the order of their calls.
    turn: tokio::sync::Mutex<()>,
}

impl Server {
    fn new(state: State) -> Self {
        let (tools, changes) = (tools::of(&state.app.settings.server.toolsets), Changes::of(&state.library));
        Self { state: Arc::new(state), tools, changes, turn: tokio::sync::Mutex::default() }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_resources_subscribe()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_tools()
            .build();
        let server = &self.state.app.settings.server;
        let info = ServerConfig::new(capabilities).with_server_info(Implementation::new(&server.name, &server.version));
        if self.tools.iter().any(|tool| tool.name == "query_rules") {
            info.with_instructions(INSTRUCTIONS)
        } else {
            info
        }
    }

    async fn initialize(&self, request: InitializeRequestParams, context: Context) -> Reply<InitializeResult> {
        context.peer.set_peer_info(request.clone());
        self.changes.notify_peer(context.peer);
        self.negotiate_initialize(&request)
    }

    async fn list_resources(&self, request: Option<PaginatedRequestParams>, _: Context) -> Reply<ListResourcesResult> {
        resources::list(&self.state, request.and_then(|request| request.cursor).as_deref())
    }

    async fn read_resource(&self, request: ReadResourceRequestParams, _: Context) -> Reply<ReadResourceResponse> {
        resources::read(&self.state, &request.uri).map(Into::into)
    }

    async fn list_prompts(&self, _: Option<PaginatedRequestParams>, _: Context) -> Reply<ListPromptsResult> {
        Ok(prompts::list(&self.state.library.snapshot()))
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, _: Context) -> Reply<GetPromptResponse> {
        prompts::get(&self.state.library.snapshot(), request).map(Into::into)
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, _: Context) -> Reply<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(self.tools.iter().map(Tool::describe).collect()))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Reply<CallToolResponse> {
        let Some(tool) = self.tools.iter().find(|tool| tool.name == request.name).cloned() else {
            let names: Vec<_> = self.tools.iter().map(|tool| tool.name).collect();
            let remedy = agentrules_domain::text::suggest(&request.name, &names);
            return Err(ErrorData::invalid_params(format!("there is no tool \"{}\"; {remedy}", request.name), None));
        };
        let visitor = Visitor { client: context.client_info().map_or_else(|| "mcp".into(), |info| info.name) };
        let (_turn, state) = (self.turn.lock().await, Arc::clone(&self.state));
        let result =
            tokio::task::spawn_blocking(move || tool.call(&state, &visitor, request.arguments.unwrap_or_default()))
                .await;
        result.map(Into::into).map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Reply<()> {
        self.changes.notify_listener(&context).await;
        Ok(())
    }

    async fn subscribe(&self, request: SubscribeRequestParams, _: Context) -> Reply<()> {
        resources::read(&self.state, &request.uri)?;
        self.changes.subscribed().insert(request.uri);
        Ok(())
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Reply<()> {
        self.changes.subscribed().remove(&request.uri);
        Ok(())
    }
}

/// A cursor is the offset of its page.
fn offset(cursor: Option<&str>) -> Result<usize, &'static str> {
    cursor
        .filter(|cursor| !cursor.is_empty())
        .map_or(Ok(0), str::parse)
        .or(Err("cursor must be the nextCursor of an earlier page; leave it out to start again"))
}
