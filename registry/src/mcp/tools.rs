//! The table of tools. Each takes a selector, and gives text.

use std::path::{Component, Path, PathBuf};

use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::{Value, json};
use voicemd_core::{Axis, CompileOptions, Context, Discovery, Format, Selector};
use voicemd_git::Repository;
use voicemd_review::render::{self, TextOptions};
use voicemd_review::{Range, Request, review};

use crate::{Error, Origin};

pub(super) struct Project {
    pub(super) origin: Origin,
    pub(super) discovery: Discovery,
}

pub(super) struct Tool {
    pub(super) name: &'static str,
    about: &'static str,
    /// Beside the selector. Each has a name, a kind and a description.
    parameters: &'static [(&'static str, Kind, &'static str)],
    run: fn(&Project, &Arguments) -> Result<String, Error>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    RequiredText,
    Text,
    Flag,
}

const FOLDER: (&str, Kind, &str) =
    ("folder", Kind::Text, "A folder below the one where the server runs.");
const AS_JSON: (&str, Kind, &str) = ("json", Kind::Flag, "Give JSON instead of text.");

pub(super) static TOOLS: [Tool; 5] = [
    Tool {
        name: "compile_voice_contract",
        about: "Gives the instructions that this project's VOICE.md sets for text that people read or hear.",
        parameters: &[
            ("compact", Kind::Flag, "A shorter form."),
            ("ascii_only", Kind::Flag, "Transliterated to ASCII."),
        ],
        run: compile,
    },
    Tool {
        name: "lint_voice_output",
        about: "Checks a draft against the contract's phrases, patterns and limits. It gives a JSON list of findings, empty if there is none.",
        parameters: &[("text", Kind::RequiredText, "The draft.")],
        run: |project, arguments| {
            let findings = project
                .context(arguments)?
                .linter()
                .lint(arguments.text("text").unwrap_or_default());
            Ok(format!("{:#}", json!(findings)))
        },
    },
    Tool {
        name: "diff_voice_contracts",
        about: "Shows what an edit to any VOICE.md does: what it loosens or tightens, whom it reaches, and whether the gate passes.",
        parameters: &[
            ("base", Kind::Text, "A Git revision, a range or @CHANNEL. The default is HEAD."),
            (
                "head",
                Kind::Text,
                "Another revision. The default is the work tree, with its uncommitted edits.",
            ),
            FOLDER,
            AS_JSON,
        ],
        run: diff,
    },
    Tool {
        name: "explain_voice_value",
        about: "Shows a value in force, and each file, line and overlay that sets, masks or deletes it.",
        parameters: &[
            ("key", Kind::RequiredText, "Such as response.max_words or rules[ID].severity."),
            FOLDER,
            AS_JSON,
        ],
        run: explain,
    },
    Tool {
        name: "log_voice_contract",
        about: "Lists the newest 50 commits that changed one context, inherited edits included.",
        parameters: &[("rev", Kind::Text, "Where to start. The default is HEAD."), FOLDER, AS_JSON],
        run: log,
    },
];

struct Arguments(JsonObject);

impl Tool {
    fn parameters(&self) -> impl Iterator<Item = (&'static str, Kind, &'static str)> {
        let selector =
            Axis::ALL.map(|axis| (axis.key(), Kind::Text, "A name that the contract defines."));
        self.parameters.iter().copied().chain(selector)
    }

    pub(super) fn describe(&self) -> rmcp::model::Tool {
        let property = |(name, kind, about)| match kind {
            Kind::RequiredText => (name, json!({"type": "string", "description": about})),
            Kind::Text => (
                name,
                json!({"anyOf": [{"type": "string"}, {"type": "null"}], "default": null, "description": about}),
            ),
            Kind::Flag => {
                (name, json!({"type": "boolean", "default": false, "description": about}))
            }
        };
        let required: Vec<_> =
            self.parameters().filter(|it| it.1 == Kind::RequiredText).map(|it| it.0).collect();
        let object = |properties: Value, required: Value| {
            JsonObject::from_iter([
                ("type".into(), json!("object")),
                ("properties".into(), properties),
                ("required".into(), required),
            ])
        };
        rmcp::model::Tool::new(
            self.name,
            self.about,
            object(self.parameters().map(property).collect(), json!(required)),
        )
        .with_raw_output_schema(
            object(json!({"result": {"type": "string"}}), json!(["result"])).into(),
        )
        .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
    }

    /// A misspelled argument is refused, since it would get the answer to another question.
    pub(super) fn call(&self, project: &Project, given: JsonObject) -> Result<String, Error> {
        let cure = || {
            format!("it takes {}", self.parameters().map(|it| it.0).collect::<Vec<_>>().join(", "))
        };
        if let Some(name) = given.keys().find(|name| self.parameters().all(|it| it.0 != *name)) {
            return Err(Error::new(format!("{} has no argument `{name}`", self.name), cure()));
        }
        for (name, kind, _) in self.parameters() {
            match (kind, given.get(name).unwrap_or(&Value::Null)) {
                (Kind::Text | Kind::RequiredText, Value::String(_))
                | (Kind::Flag, Value::Bool(_))
                | (Kind::Text | Kind::Flag, Value::Null) => {}
                (Kind::Flag, _) => {
                    return Err(Error::new(format!("`{name}` must be true or false"), cure()));
                }
                _ => return Err(Error::new(format!("`{name}` must be a string"), cure())),
            }
        }
        (self.run)(project, &Arguments(given))
    }
}

impl Arguments {
    fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    fn flag(&self, name: &str) -> bool {
        self.0.get(name) == Some(&Value::Bool(true))
    }

    fn selector(&self) -> Selector {
        Selector::from_fn(|axis| self.text(axis.key()))
    }

    fn show<T>(
        &self,
        value: &T,
        as_json: fn(&T, &mut Vec<u8>) -> std::io::Result<()>,
        as_text: fn(&T, TextOptions, &mut Vec<u8>) -> std::io::Result<()>,
    ) -> Result<String, Error> {
        let (mut out, mut options) = (Vec::new(), TextOptions::default());
        options.width = 120;
        let written = if self.flag("json") {
            as_json(value, &mut out)
        } else {
            as_text(value, options, &mut out)
        };
        written
            .map(|()| String::from_utf8_lossy(&out).into())
            .map_err(|it| Error::new(it, "try again"))
    }
}

impl Project {
    pub(super) fn active(&self) -> Result<String, Error> {
        let contract = self.origin.read().contract?;
        contract.select(&Selector::default())?;
        Ok(format!("{:#}", json!(self.origin.overview(&contract))))
    }

    fn context(&self, arguments: &Arguments) -> Result<Context, Error> {
        Ok(self.origin.read().contract?.select(&arguments.selector())?)
    }

    /// It may not lead out of where the server was started.
    fn folder(&self, arguments: &Arguments) -> Result<PathBuf, Error> {
        let (start, given) =
            (&self.discovery.start, Path::new(arguments.text("folder").unwrap_or_default()));
        let inside = given.strip_prefix(start).unwrap_or(given);
        let is_plain =
            inside.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
        let escapes = start
            .join(inside)
            .canonicalize()
            .ok()
            .zip(start.canonicalize().ok())
            .is_some_and(|(it, top)| !it.starts_with(top));
        match is_plain && !escapes {
            true => Ok(start.join(inside)),
            false => Err(Error::new(
                format!("`{}` is outside the project", given.display()),
                "give a relative path, without `..`",
            )),
        }
    }

    fn request(&self, arguments: &Arguments) -> Result<(Repository, Request), Error> {
        let (repository, start) =
            (Repository::discover(&self.discovery.start)?, &self.discovery.start);
        let mut request = Request::default();
        request.start = repository.locate(start, &self.folder(arguments)?)?;
        let files = self.discovery.explicit.iter().flatten();
        request.files = files.map(|it| repository.locate(start, it)).collect::<Result<_, _>>()?;
        request.selector = arguments.selector();
        request.working_folder = start.canonicalize().ok();
        Ok((repository, request))
    }
}

fn compile(project: &Project, arguments: &Arguments) -> Result<String, Error> {
    let mut options = CompileOptions::default();
    options.compact = arguments.flag("compact");
    options.format = if arguments.flag("ascii_only") { Format::Ascii } else { Format::Prompt };
    Ok(project.context(arguments)?.compile(&options)?)
}

fn diff(project: &Project, arguments: &Arguments) -> Result<String, Error> {
    let (repository, request) = project.request(arguments)?;
    let revisions = [arguments.text("base").or(Some("HEAD")), arguments.text("head")];
    let report =
        review(&repository, &Range::new(revisions.into_iter().flatten()), &request)?.report;
    arguments.show(&report, render::json, render::text)
}

fn explain(project: &Project, arguments: &Arguments) -> Result<String, Error> {
    let context = match (arguments.text("folder"), &project.origin) {
        (None, _) => project.context(arguments)?,
        (Some(_), Origin::Revision(revision)) => {
            let (repository, Request { start, files, selector, .. }) =
                project.request(arguments)?;
            let snapshot = repository.snapshot(&revision.name)?;
            snapshot.contract(&start, &files)?.select(&selector)?
        }
        (Some(_), _) => {
            let mut discovery = project.discovery.clone();
            discovery.start = project.folder(arguments)?;
            Origin::Disk(discovery).read().contract?.select(&arguments.selector())?
        }
    };
    let explanation =
        voicemd_history::explain(&context, arguments.text("key").unwrap_or_default())?;
    arguments.show(
        &explanation,
        voicemd_text::write_versioned,
        voicemd_history::render::explanation_text,
    )
}

fn log(project: &Project, arguments: &Arguments) -> Result<String, Error> {
    const MAX_COMMITS: usize = 50;
    let (repository, request) = project.request(arguments)?;
    let snapshot = repository.snapshot(arguments.text("rev").unwrap_or("HEAD"))?;
    let tip = snapshot.commit_for(request.files.last().unwrap_or(&request.start))?;
    let mut log = voicemd_history::log(repository.history(&tip.to_string(), false)?, &request)?;
    log.commits.truncate(MAX_COMMITS);
    arguments.show(&log, voicemd_text::write_versioned, |log, options, out| {
        voicemd_history::render::log_text(log, options, "`json` lists them", out)
    })
}
