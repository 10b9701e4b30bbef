//! The tokens that a request is checked against.

use std::sync::Arc;
use std::time::Instant;

use agentrules_domain::team::{TokenStore, Tokens};
use agentrules_infra::database::Database;
use tokio::sync::Mutex;

pub(super) enum TokenSource {
    Fixed(Arc<Tokens>),
    /// With the latest reading, and when that began.
    Stored(Arc<Database>, Mutex<(Instant, Option<Arc<Tokens>>)>),
}

impl TokenSource {
    pub(super) fn stored(database: Arc<Database>) -> Self {
        Self::Stored(database, Mutex::new((Instant::now(), None)))
    }

    /// From a reading that began after this call did, so a revocation counts at once on every replica. Requests that
    /// wait together share one reading. `None` when the database does not answer.
    pub(super) async fn current(&self) -> Option<Arc<Tokens>> {
        let (database, latest, asked) = match self {
            Self::Fixed(tokens) => return Some(Arc::clone(tokens)),
            Self::Stored(database, latest) => (Arc::clone(database), latest, Instant::now()),
        };
        let mut latest = latest.lock().await;
        if latest.0 <= asked {
            let began = Instant::now();
            let read = move || database.all().inspect_err(|error| tracing::error!("{error}")).ok();
            *latest = (began, tokio::task::spawn_blocking(read).await.ok().flatten().map(Tokens).map(Arc::new));
        }
        latest.1.clone()
    }
}
