//! A project with its resolved settings, and the adapters that those configure. Both backends stand on it.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use agentrules_domain::action::Analyser;
use agentrules_domain::base::diagnostic::{Code, Diagnostic, Severity};
use agentrules_domain::base::embedding::Embedder;
use agentrules_domain::base::secrets;
use agentrules_domain::decisions::OuterProject;
use agentrules_domain::guard::{Engine, Policy};
use agentrules_domain::memory::MemoryService;
use agentrules_domain::rules::{
    Loaded, Reach, RuleLoader, RuleSet, RuleSource, Selection, Trust, TrustRequest, TrustStore,
};
use agentrules_infra::clients::KnownTools;
use agentrules_infra::clock::SystemClock;
use agentrules_infra::code::AstGrepMatcher;
use agentrules_infra::database::Database;
use agentrules_infra::fs::{FOLDER, Project, canonical, native, slashed};
use agentrules_infra::git::Git;
use agentrules_infra::llm::Judge;
use agentrules_infra::model::LocalModel;
use agentrules_infra::rules::{
    CachedRules, GrayMatter, LiveRules, Options, PackCopies, RuleParser, RuleWriter, Watch, presets,
};
use agentrules_infra::shell::TreeSitterShell;
use agentrules_infra::store::{FileLog, FileStore};

use super::indexer::Indexer;
use super::{ClientContext, Location};
use crate::app::error::{Error, Result};
use crate::app::settings::{self, Resolved, Settings};

const DATABASE: &str = "agentrules.db";

pub(crate) struct App {
    pub(crate) project: Project,
    pub(crate) settings: Settings,
    /// The settings files that were read.
    pub(crate) config_files: Vec<String>,
    /// What is wrong with the settings.
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// What the project's settings need trust for.
    pub(crate) request: Option<TrustRequest>,
    pub(crate) database: Arc<Database>,
    pub(crate) model: Arc<LocalModel>,
    pub(super) indexer: Indexer,
    pub(super) trust: Trust,
    /// What `--config` named.
    config: Option<PathBuf>,
    coding_pack: OnceLock<RuleSet>,
}

impl App {
    pub(crate) fn open(location: &Location) -> Result<Self> {
        let folder =
            env::current_dir().map_err(|error| Error::new(format!("the working directory is unusable: {error}")))?;
        Self::whole(location.project(&folder)?, location.config.as_deref())
    }

    /// Fails when any layer of the settings is broken.
    pub(crate) fn whole(project: Project, config: Option<&Path>) -> Result<Self> {
        let app = Self::with_what_loads(project, config)?;
        if app.has_broken_settings() {
            return Err(Error::new(app.diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")));
        }
        Ok(app)
    }

    /// Leaves out the layers of the settings that are broken.
    pub(crate) fn with_what_loads(project: Project, config: Option<&Path>) -> Result<Self> {
        let stored = trust_store(&project).trust();
        let trust = stored.clone().unwrap_or_default();
        let Resolved { settings, files, mut diagnostics, request } = settings::resolve(&project, config, &trust)?;
        diagnostics.extend(stored.err().map(|error| {
            let message = format!("{error}; the project counts as untrusted until you run `agentrules trust` again");
            Diagnostic::new(Severity::Warning, Code::UntrustedSetting, "trust", 1, message)
        }));
        let database = Arc::new(match settings.storage.url.as_str() {
            "" => Database::sqlite(project.data(DATABASE)),
            url => Database::postgres(url.into()),
        });
        let model = Arc::new(LocalModel::of(&project));
        Ok(Self {
            indexer: Indexer::new(&database, &model),
            model,
            database,
            project,
            settings,
            config_files: files,
            diagnostics,
            request,
            trust,
            config: config.map(Path::to_owned),
            coding_pack: OnceLock::new(),
        })
    }

    /// The same project anew, if its settings or its trust have changed.
    pub(super) fn changed(&self) -> Result<Option<Self>> {
        let new = Self::with_what_loads(self.project.clone(), self.config.as_deref())?;
        let is_same = new.settings == self.settings
            && new.trust == self.trust
            && new.diagnostics == self.diagnostics
            && new.config_files == self.config_files;
        Ok((!is_same).then_some(new))
    }

    /// Each has its own settings and trust. One whose settings cannot be resolved at all has no guards to give.
    /// The team's are not theirs to give: whether those apply depends on this project.
    pub(super) fn outer_projects(&self) -> Vec<OuterProject> {
        let apps = self.project.outer().filter_map(|project| Self::with_what_loads(project, None).ok());
        let loader =
            |app: &Self| app.loader_on(CachedRules::new(Options { with_team: false, ..app.options() }, app.parser()));
        apps.map(|app| OuterProject { root: slashed(&app.project.root), loader: loader(&app) }).collect()
    }

    pub(crate) fn git(&self) -> Git {
        Git::of(&self.project.root, self.trust.clone())
    }

    pub(crate) fn database_file(&self) -> PathBuf {
        self.project.data(DATABASE)
    }

    /// Where a path or a command on the command line starts: the working directory, unless that is outside the project.
    pub(crate) fn working_folder(&self) -> PathBuf {
        env::current_dir()
            .ok()
            .filter(|folder| self.project.locate(folder).is_some())
            .unwrap_or_else(|| self.project.root.clone())
    }

    /// A path from the command line, made absolute.
    pub(crate) fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        self.working_folder().join(native(path))
    }

    /// Where paths from the command line lead.
    pub(crate) fn places(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        paths.iter().map(|path| canonical(&self.absolute(path))).collect()
    }

    /// The same, if all of them exist.
    pub(crate) fn existing(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let places = self.places(paths);
        match paths.iter().zip(&places).find(|(_, place)| !place.exists()) {
            Some((path, _)) => Err(Error::no_such(path)),
            None => Ok(places),
        }
    }

    pub(crate) fn has_broken_settings(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// That the settings ask for a later version than this one.
    pub(crate) fn too_old(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.code == Code::TooOld)
    }

    /// The errors and warnings of the settings and the rules.
    pub(crate) fn problems<'a>(&'a self, rules: &'a RuleSet) -> impl Iterator<Item = &'a Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity > Severity::Info).chain(rules.problems())
    }

    /// A note for each listed folder of rules that does not exist, but for the default one.
    pub(crate) fn missing_folders(&self) -> Vec<Diagnostic> {
        let project = &self.project;
        let defaults = [project.home.join("rules"), project.user_home.join(FOLDER).join("rules")];
        let listed = self.settings.rules.directories.iter().map(|directory| project.resolve(directory));
        let note = |folder: PathBuf| {
            let message = "is listed in rules.directories, and does not exist; create it, or correct the path";
            Diagnostic::new(Severity::Info, Code::MissingFolder, &project.display(&folder), 1, message.to_owned())
        };
        listed.filter(|folder| !defaults.contains(folder) && !folder.exists()).map(note).collect()
    }

    /// A loader that has loaded nothing yet.
    pub(crate) fn loader(&self) -> RuleLoader {
        self.loader_on(LiveRules::new(self.options(), self.parser(), None))
    }

    /// The same for a hook, which has no time to parse.
    pub(crate) fn cached_loader(&self) -> RuleLoader {
        self.loader_on(CachedRules::new(self.options(), self.parser()))
    }

    pub(crate) fn rules(&self, reach: Reach<'_>) -> Arc<RuleSet> {
        self.loader().reload(reach)
    }

    /// The rules and the policy that every clone agrees on, whatever its user's settings and trust. `also_disabled` stay out.
    pub(crate) fn shared_rules(&self, also_disabled: &[String]) -> Result<(Arc<RuleSet>, Policy)> {
        let Settings { rules, guard, .. } = settings::of_project_alone(&self.project)?;
        let selection = Selection { disabled: [&rules.disable, also_disabled].concat(), ..self.selection() };
        let loader = RuleLoader::new(Box::new(LiveRules::new(self.options(), self.parser(), None)), selection);
        let policy = Policy { observe: guard.mode == "observe", outcomes: guard.outcomes, ..Policy::default() };
        Ok((loader.reload(Reach::Everything), policy))
    }

    /// A loader that has loaded and keeps itself current, and whether it does.
    pub(crate) fn live_loader(&self) -> (Arc<RuleLoader>, Arc<AtomicBool>) {
        let watch = self.settings.rules.watch.then(|| Watch::new(&self.project.root)).and_then(|watch| {
            watch
                .inspect_err(|error| tracing::warn!("cannot watch for edits: {error}; call reload_rules after one"))
                .ok()
        });
        let (watch, tracker) = watch.unzip();
        let loader = Arc::new(self.loader_on(LiveRules::new(self.options(), self.parser(), tracker).cached()));
        loader.reload(Reach::Everything);
        let watching = watch.map(|watch| watch.keep_current(&loader)).unwrap_or_default();
        (loader, watching)
    }

    /// What `rule_check` runs besides the active guards.
    pub(crate) fn coding_pack(&self) -> &RuleSet {
        self.coding_pack.get_or_init(|| {
            let is_active = self.settings.presets.iter().any(|name| name == "coding");
            RuleSet::new(
                if is_active { Loaded::default() } else { presets::pack("coding", &self.parser()) },
                &self.selection(),
            )
        })
    }

    pub(crate) fn selection(&self) -> Selection {
        Selection { disabled: self.settings.rules.disable.clone(), trust: self.trust.clone() }
    }

    pub(crate) fn rule_writer(&self) -> RuleWriter {
        RuleWriter { options: self.options(), parser: self.parser() }
    }

    pub(crate) fn pack_copies(&self) -> PackCopies {
        PackCopies { project: self.project.clone(), parser: self.parser() }
    }

    pub(crate) fn policy(&self) -> Policy {
        let guard = &self.settings.guard;
        Policy {
            observe: guard.mode == "observe",
            unattended: guard.unattended.parse().ok(),
            outcomes: guard.outcomes.clone(),
            at_least: guard.at_least.clone(),
        }
    }

    pub(crate) fn log(&self) -> FileLog {
        FileLog {
            folder: self.project.data("log"),
            max_days: self.settings.log.max_days,
            max_bytes: self.settings.log.max_bytes,
        }
    }

    pub(crate) fn deliveries(&self) -> FileLog {
        FileLog { folder: self.project.data("deliveries"), ..self.log() }
    }

    pub(crate) fn findings(&self) -> FileLog {
        FileLog { folder: self.project.data("findings"), ..self.log() }
    }

    pub(crate) fn judge(&self) -> Option<Judge> {
        let judge = Some(&self.settings.judge).filter(|judge| !judge.url.is_empty())?;
        let key =
            std::env::var(&judge.key_variable).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        Some(Judge {
            url: judge.url.clone(),
            model: judge.model.clone(),
            key,
            is_keyless: judge.key_variable.is_empty(),
            reasoning_effort: judge.reasoning_effort.clone(),
            timeout: Duration::from_secs_f64(judge.timeout_seconds),
            fault_file: self.project.data("judge-fault.txt"),
        })
    }

    pub(crate) fn memory_command(&self) -> Option<&str> {
        Some(self.settings.guard.free_memory_command.as_str()).filter(|command| !command.is_empty())
    }

    /// What to add when a search has found nothing.
    pub(crate) fn search_hint(&self) -> Option<String> {
        let hint =
            match self.model.folder.installed() {
                None => "Only words were searched. To search by meaning too, run `agentrules model install`.",
                Some(_) => self.model.model().err().map(
                    |_| "Only words were searched, since the model does not load; `agentrules status` says why.",
                )?,
            };
        Some(hint.into())
    }

    pub(crate) fn uses_memory(&self) -> bool {
        self.settings.server.offers("memory")
    }

    /// The memories in this app's database, for one caller.
    pub(crate) fn memory_service(
        &self,
        ClientContext { client, project, branch }: ClientContext,
        member: Option<String>,
    ) -> MemoryService<'_> {
        let client = secrets::excerpt(&client, 100);
        let branch = branch.map(|branch| secrets::excerpt(&branch, 300));
        MemoryService {
            store: &*self.database,
            clock: &SystemClock,
            embedder: Some(&*self.model),
            project,
            branch,
            client,
            member,
        }
    }

    fn loader_on(&self, source: impl RuleSource + 'static) -> RuleLoader {
        RuleLoader::new(Box::new(source), self.selection())
    }

    pub(crate) fn parser(&self) -> RuleParser {
        RuleParser {
            frontmatter: Box::new(GrayMatter),
            code: Box::new(AstGrepMatcher),
            language: self.settings.language.clone(),
        }
    }

    fn options(&self) -> Options {
        let project = &self.project;
        let rules = &self.settings.rules;
        let mut directories: Vec<_> = rules.directories.iter().map(|directory| project.resolve(directory)).collect();
        if directories.contains(&project.home.join("rules")) {
            directories.push(project.home.join("prompts"));
        }
        let presets = self.settings.presets.clone();
        Options {
            project: project.clone(),
            directories,
            discover: rules.discover,
            with_team: true,
            max_file_bytes: rules.max_file_bytes,
            presets,
        }
    }
}

pub(crate) fn trust_store(project: &Project) -> TrustStore {
    TrustStore { store: Box::new(FileStore { folder: project.data("trust") }), repository: project.repository() }
}

pub(crate) fn engine() -> Engine {
    let analyser = Analyser { calls: Box::new(KnownTools), shell: Box::new(TreeSitterShell) };
    Engine { analyser, code: Box::new(AstGrepMatcher) }
}
