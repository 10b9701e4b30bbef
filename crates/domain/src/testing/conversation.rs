//! A conversation that is held through the hook's handler.

use super::calls::{ToolUse, read};
use super::memory::TestMemory;
use super::project::{ROOT, TestProject};
use super::stores::{InMemoryConversations, InMemoryDeliveries, InMemoryValues};
use crate::action::ChangedPath;
use crate::checks::FileChange;
use crate::decisions::Stats;
use crate::memory::MemoryRouter;
use crate::rules::Rule;
use crate::session::{
    Answer, Cadence, Conversations, HookEvent, HookHandler, NativeRules, Position, Problems, SessionMemory, Stage,
    WorkTree, WorkTreeError, deliverable,
};

pub(crate) struct TestConversation {
    pub(crate) project: TestProject,
    pub(crate) memory: TestMemory,
    /// The subagent that sends the next events. Empty for the main agent.
    pub(crate) agent: &'static str,
    pub(crate) route: Option<&'static str>,
    conversations: InMemoryConversations,
    deliveries: InMemoryDeliveries,
}

impl TestConversation {
    pub(crate) fn new(rules: impl IntoIterator<Item = Rule>) -> Self {
        Self {
            project: TestProject::new(rules),
            memory: TestMemory::default(),
            agent: "",
            route: None,
            conversations: InMemoryConversations::default(),
            deliveries: InMemoryDeliveries::default(),
        }
    }

    /// Gives the context for the agent, as `prompt` and `reads` do.
    pub(crate) fn start(&self, fresh: bool) -> String {
        self.context(self.event(Stage::Start { fresh }))
    }

    pub(crate) fn prompt(&self, text: &str) -> String {
        self.context(HookEvent { text: text.into(), ..self.event(Stage::Prompt { starts: false }) })
    }

    pub(crate) fn reads(&self, path: &str) -> String {
        let call = |stage| self.context(self.tool_event(stage, read(path)));
        call(Stage::BeforeTool) + &call(Stage::AfterTool { succeeded: true })
    }

    pub(crate) fn tries(&self, call: ToolUse) -> Answer {
        self.answer(&self.tool_event(Stage::BeforeTool, call))
    }

    pub(crate) fn stats(&self) -> Stats {
        let rules = self.project.loader.snapshot();
        Stats::gather(&rules, &self.project.decider, &self.deliveries, |_| deliverable(&rules, &NoNativeRules)).unwrap()
    }

    fn event(&self, stage: Stage) -> HookEvent {
        HookEvent {
            client: "test",
            conversation: Some("one".into()),
            agent: self.agent.into(),
            cwd: ROOT.into(),
            can_ask: true,
            reaches_user: true,
            ..HookEvent::new(String::new(), stage)
        }
    }

    fn tool_event(&self, stage: Stage, (tool, input): ToolUse) -> HookEvent {
        HookEvent { tool: tool.into(), input, ..self.event(stage) }
    }

    fn context(&self, event: HookEvent) -> String {
        let answer = self.answer(&event);
        assert_eq!(answer.stop, None);
        answer.context.unwrap_or_default()
    }

    fn answer(&self, event: &HookEvent) -> Answer {
        let open = || MemoryRouter { own: self.memory.service(), team: None };
        let reminders = Some(Cadence { turns: 5, pause_minutes: 30 });
        let handler = HookHandler {
            decider: &self.project.decider,
            loader: &self.project.loader,
            facts: &self.project.facts,
            conversations: &self.conversations,
            native: &NoNativeRules,
            deliveries: &self.deliveries,
            work_tree: &NoRepository,
            verifier: None,
            checkpoints: None,
            baselines: &InMemoryValues::default(),
            memory: SessionMemory { open: &open, has_own: true, brief_chars: Some(4000), reminders },
            problems: Problems::default(),
            registration: "project".into(),
            route: self.route.map(str::to_owned),
            max_context_bytes: 10_000,
        };
        handler.answer(event, &self.conversations.get("one"))
    }
}

struct NoNativeRules;

impl NativeRules for NoNativeRules {
    fn has(&self, _: &Rule) -> bool {
        false
    }
}

struct NoRepository;

impl WorkTree for NoRepository {
    fn position(&self) -> Result<Option<Position>, WorkTreeError> {
        Ok(None)
    }

    fn changed(&self, _: &str) -> Result<Vec<ChangedPath>, WorkTreeError> {
        Ok(Vec::new())
    }

    fn tracked(&self, _: &[&str]) -> Result<Vec<String>, WorkTreeError> {
        Ok(Vec::new())
    }

    fn parent(&self, commit: &str) -> Result<String, WorkTreeError> {
        Ok(commit.into())
    }

    fn unstaged(&self) -> Result<Vec<ChangedPath>, WorkTreeError> {
        Ok(Vec::new())
    }

    fn staged(&self, _: &str) -> Result<Vec<ChangedPath>, WorkTreeError> {
        Ok(Vec::new())
    }

    fn published(&self) -> Result<Option<String>, WorkTreeError> {
        Ok(None)
    }

    fn changes(&self, _: &str, _: &[String]) -> Result<Vec<FileChange>, WorkTreeError> {
        Ok(Vec::new())
    }

    fn brought_in(&self, _: &Position) -> Result<Vec<String>, WorkTreeError> {
        Ok(Vec::new())
    }

    fn merged_in(&self) -> Result<Vec<String>, WorkTreeError> {
        Ok(Vec::new())
    }

    fn passed_over(&self) -> Option<String> {
        None
    }

    fn start_over(&self) {}

    fn in_time(&self) -> Result<(), WorkTreeError> {
        Ok(())
    }
}
