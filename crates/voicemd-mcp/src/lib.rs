//! `voicemd mcp`: the contract and its review, for a coding agent. Nothing here writes.
//!
//! The tools are a stable interface; this crate exists only for the programs. It stands apart from
//! the other services so that a release build need not optimize the code that rmcp generates.

mod arguments;
mod project;
mod tool;
mod tools;
mod transport;

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, Resource, ResourceContents, ServerCapabilities,
    ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;
use voicemd_core::Discovery;
use voicemd_registry::{Error, Origin};

use project::Project;
use tool::Output;
use tools::TOOLS;

const ACTIVE: &str = "voice://active";

struct Server(Arc<Project>);

/// Serves on standard input and output until the client closes them. The tools that review a change
/// work where `discovery` starts.
#[doc(hidden)]
pub fn run(origin: Origin, discovery: Discovery) -> Result<(), Error> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::new(format!("the MCP session failed: {cause}"), "start this from an MCP client")
    };
    voicemd_registry::block_on(async {
        let session =
            Server(Arc::new(Project { origin, discovery })).serve(transport::Stdio::new()).await;
        let session = session.map_err(|error| refuse(&error))?;
        session.waiting().await.map(drop).map_err(|error| refuse(&error))
    })
}

impl Server {
    async fn run(
        &self,
        job: impl FnOnce(&Project) -> Result<String, Error> + Send + 'static,
    ) -> Result<Result<String, String>, ErrorData> {
        let project = self.0.clone();
        let done = tokio::task::spawn_blocking(move || job(&project)).await;
        Ok(done
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?
            .map_err(with_cures))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_resources().enable_tools().build())
            .with_server_info(Implementation::new("voicemd", env!("CARGO_PKG_VERSION")))
            .with_instructions("Compile the contract before you write for people, and lint your draft. After you edit a VOICE.md, diff it.")
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let active = Resource::new(ACTIVE, "active_contract")
            .with_description("The merged VOICE.md contract, as JSON.");
        Ok(ListResourcesResult::with_all_items(vec![active.with_mime_type("text/plain")]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        if request.uri != ACTIVE {
            return Err(ErrorData::resource_not_found(
                format!("the only resource is {ACTIVE}"),
                None,
            ));
        }
        let text =
            self.run(Project::active).await?.map_err(|why| ErrorData::internal_error(why, None))?;
        Ok(ReadResourceResult::new(vec![
            ResourceContents::text(text, ACTIVE).with_mime_type("text/plain"),
        ])
        .into())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(
            TOOLS.iter().map(|tool| tool.definition.clone()).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = TOOLS.iter().find(|tool| tool.definition.name == request.name);
        let tool = tool.ok_or_else(|| {
            ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None)
        })?;
        Ok(match self
            .run(move |project| tool.call(project, request.arguments.unwrap_or_default()))
            .await?
        {
            Ok(text) => {
                let mut result = CallToolResult::success(vec![ContentBlock::text(&text)]);
                result.structured_content = Some(json!(Output { result: &text }));
                result
            }
            Err(why) => CallToolResult::error(vec![ContentBlock::text(why)]),
        }
        .into())
    }
}

fn with_cures(error: Error) -> String {
    let diagnostics = error.into_diagnostics();
    let shown = diagnostics.iter().map(|cause| format!("error: {cause}\nhelp: {}", cause.help));
    shown.collect::<Vec<_>>().join("\n")
}
