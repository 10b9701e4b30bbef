//! Answers the requests of the protocol.

use std::sync::Arc;

use agentrules_domain::rules::{Prompt, drafting};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, DiscoverResult, GetPromptRequestParams,
    GetPromptResponse, Implementation, InitializeRequestParams, InitializeResult, ListPromptsResult,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse,
    ServerCapabilities, ServerConfig, SubscribeRequestParams, SubscriptionFilter, UnsubscribeRequestParams,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::changes::Changes;
use super::tools::Tool;
use super::{instructions, prompts, resources, tools};
use crate::app::hook::hooks_deliver_to;
use crate::app::{Access, Backend, Principal};

type McpContext = RequestContext<RoleServer>;

/// Over HTTP each request has a clone.
#[derive(Clone)]
pub(crate) struct McpServer {
    backend: Arc<dyn Backend>,
    tools: Arc<[Tool]>,
    changes: Arc<Changes>,
    /// Only on stdio, where the one client is the user's own and has a session. Tools run off the async thread, and the
    /// lock keeps them in the order of their calls.
    session: Option<Arc<tokio::sync::Mutex<()>>>,
}

impl McpServer {
    pub(super) fn for_stdio(backend: Arc<dyn Backend>) -> Self {
        Self::new(backend, Some(Arc::default()))
    }

    pub(crate) fn for_http(backend: Arc<dyn Backend>) -> Self {
        Self::new(backend, None)
    }

    fn new(backend: Arc<dyn Backend>, session: Option<Arc<tokio::sync::Mutex<()>>>) -> Self {
        let sets = tools::all().filter(|(set, _)| backend.app().settings.server.offers(set));
        let tools = sets.flat_map(|(_, tools)| tools).filter(|tool| !tool.is_local || session.is_some()).collect();
        Self { changes: Arc::new(Changes::of(backend.loader())), backend, tools, session }
    }

    /// Setting it ends the clients' subscriptions.
    pub(crate) fn closing(&self) -> tokio::sync::watch::Sender<bool> {
        self.changes.closing.clone()
    }

    fn offers(&self, tool: &str) -> bool {
        self.tools.iter().any(|it| it.name == tool)
    }

    fn built_in_prompt(&self) -> Option<Prompt> {
        drafting::TOOLS.iter().all(|tool| self.offers(tool)).then(drafting::prompt)
    }

    /// Only on stdio does the client run on this machine, where its hooks can be looked up.
    fn instructions(&self, client: Option<&Implementation>) -> Option<String> {
        let client = client.filter(|_| self.session.is_some());
        let has_hooks = client.is_some_and(|client| hooks_deliver_to(&client.name, self.backend.app()));
        self.offers("query_rules").then(|| instructions::text(has_hooks))
    }

    fn principal(&self, context: &McpContext) -> Result<Principal, ErrorData> {
        let admitted = || context.extensions.get::<http::request::Parts>()?.extensions.get().cloned();
        // Without a session, an older client's name is not known after its first request.
        let (principal, named) = match self.session {
            Some(_) => (Some(Principal::local()), context.client_info()),
            None => (admitted(), context.meta.client_info()),
        };
        let mut principal = principal.ok_or_else(|| ErrorData::internal_error("the request was not admitted", None))?;
        principal.context.client = named.map_or_else(|| "mcp".into(), |info| info.name);
        Ok(principal)
    }
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_resources_subscribe()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_tools()
            .build();
        let server = &self.backend.app().settings.server;
        ServerConfig::new(capabilities).with_server_info(Implementation::new(&server.name, &server.version))
    }

    async fn discover(&self, context: McpContext) -> Result<DiscoverResult, ErrorData> {
        let mut result =
            DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), self.get_info());
        result.instructions = self.instructions(context.client_info().as_ref());
        Ok(result)
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: McpContext,
    ) -> Result<InitializeResult, ErrorData> {
        context.peer.set_peer_info(request.clone());
        if self.session.is_some() {
            self.changes.notify_peer(context.peer);
        }
        let mut result = self.negotiate_initialize(&request)?;
        result.instructions = self.instructions(Some(&request.client_info));
        Ok(result)
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        context: McpContext,
    ) -> Result<ListResourcesResult, ErrorData> {
        let shows_status = self.principal(&context)?.access >= Access::READER;
        resources::list(&*self.backend, shows_status, request.and_then(|request| request.cursor).as_deref())
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: McpContext,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let shows_status = self.principal(&context)?.access >= Access::READER;
        let backend = Arc::clone(&self.backend);
        let is_status = request.uri == resources::STATUS;
        let read = move || resources::read(&*backend, shows_status, &request.uri).map(Into::into);
        if !is_status {
            return read();
        }
        // It asks the database, which no async thread may do.
        tokio::task::spawn_blocking(read).await.map_err(|error| ErrorData::internal_error(error.to_string(), None))?
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: McpContext,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(prompts::list(&self.backend.loader().snapshot(), self.built_in_prompt().as_ref()))
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, _: McpContext) -> Result<GetPromptResponse, ErrorData> {
        prompts::get(&self.backend.loader().snapshot(), self.built_in_prompt().as_ref(), request).map(Into::into)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: McpContext,
    ) -> Result<ListToolsResult, ErrorData> {
        let access = self.principal(&context)?.access;
        Ok(ListToolsResult::with_all_items(
            self.tools.iter().filter(|tool| tool.needs <= access).map(Tool::describe).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: McpContext,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.tools.iter().find(|tool| tool.name == request.name) else {
            let names: Vec<_> = self.tools.iter().map(|tool| tool.name).collect();
            let remedy = agentrules_domain::base::text::suggest(&request.name, &names);
            return Err(ErrorData::invalid_params(format!("there is no tool \"{}\"; {remedy}", request.name), None));
        };
        let principal = self.principal(&context)?;
        let _turn = match &self.session {
            Some(turn) => Some(turn.lock().await),
            None => None,
        };
        Ok(match tool.call(&self.backend, principal, request.arguments.unwrap_or_default()).await {
            Ok(result) => CallToolResult::structured(result),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        }
        .into())
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        self.changes.notify_listener(&context).await;
        Ok(())
    }

    async fn subscribe(&self, request: SubscribeRequestParams, _: McpContext) -> Result<(), ErrorData> {
        if request.uri != resources::STATUS || self.session.is_none() {
            resources::read(&*self.backend, false, &request.uri)?;
        }
        self.changes.subscribed().insert(request.uri);
        Ok(())
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: McpContext) -> Result<(), ErrorData> {
        self.changes.subscribed().remove(&request.uri);
        Ok(())
    }
}
