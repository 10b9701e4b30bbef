//! Wiring for guards on a team server. A caller's machine is out of reach, so every fact is unknown, and the server's
//! own stands in for none of them.

use std::sync::Arc;

use agentrules_domain::guard::{DecisionLog, Guardian, Halt, Layout, NoFacts, Record, StoreError};
use agentrules_domain::rules::Library;
use agentrules_domain::team::{Audit, Halts, Reported, conversation_of};
use agentrules_infra::database::{Database, SharedShelf};
use agentrules_infra::store::FileLog;

use crate::app::App;
use crate::error::Result;
use crate::service::Visitor;
use crate::wire::Call;

/// The audit trail, as one member's decision log.
struct MembersLog {
    database: Arc<Database>,
    member: String,
    clock: FileLog,
}

impl DecisionLog for MembersLog {
    fn stamp(&self) -> (u64, String) {
        self.clock.stamp()
    }

    fn append(&self, record: &Record) -> std::result::Result<(), StoreError> {
        let reported = Reported { member: self.member.clone(), record: record.clone().for_team() };
        Audit::add(&*self.database, vec![reported]).map(drop).inspect_err(|error| tracing::error!("{error}"))
    }

    fn newest_first(&self) -> Box<dyn Iterator<Item = Record> + Send + '_> {
        Box::new(std::iter::empty())
    }
}

impl App {
    fn shared_shelf(&self, name: &'static str) -> SharedShelf {
        SharedShelf { database: Arc::clone(&self.database), name }
    }

    pub(crate) fn team_halts(&self) -> Halts {
        Halts { standing: Box::new(self.shared_shelf("halts")), lifted: Box::new(self.shared_shelf("lifted")) }
    }

    pub(crate) fn guardian_for(&self, visitor: &Visitor, cwd: Option<&str>) -> Guardian {
        Guardian {
            engine: crate::guarding::engine(),
            policy: self.policy(),
            repository: visitor.context.project.as_ref().map(|project| project.name.clone()).unwrap_or_default(),
            layout: Layout::of_caller(cwd),
            settings_files: Vec::new(),
            log: Box::new(MembersLog {
                database: Arc::clone(&self.database),
                member: visitor.member.clone(),
                clock: self.log(),
            }),
            approvals: Box::new(self.shared_shelf("approvals")),
            halts: Box::new(self.shared_shelf("halts")),
        }
    }

    /// A caller that names no conversation has one for its token.
    pub(crate) fn decide_for(&self, visitor: &Visitor, library: &Library, call: Call) -> Result<Record> {
        let written = call.context.get("cwd").and_then(|cwd| cwd.as_str());
        let guardian = self.guardian_for(visitor, written);
        let cwd = guardian.layout.resolve(&guardian.layout.root, written.unwrap_or("."));
        let conversation = conversation_of(&visitor.member, &call.conversation().unwrap_or_default());
        // A halt that cannot be looked up must not pass for none.
        self.shared_shelf("halts").find::<Halt>(&conversation)?;
        let action = guardian.engine.action(&call.tool, call.input, call.context, cwd);
        Ok(guardian.ask(library, &action, &visitor.context.client, Some(conversation), &NoFacts))
    }
}
