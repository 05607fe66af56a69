//! One description of each route, which both routes its requests and documents it.

use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::routing::MethodRouter;
use axum::{Extension, Router};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::answer::JSON;
use super::query::{Kind, Parameter};

/// A media type, and the schema of its content.
pub(crate) type Content = (&'static str, fn(&mut SchemaGenerator) -> Schema);

pub(crate) const fn content<T: JsonSchema>(media_type: &'static str) -> Content {
    (media_type, SchemaGenerator::subschema_for::<T>)
}

/// The parameters of the route that a request has matched.
#[derive(Clone, Copy)]
pub(crate) struct Declared(pub(crate) &'static [&'static [Parameter]]);

impl Declared {
    pub(crate) fn of(request: &Parts) -> &'static [&'static [Parameter]] {
        request.extensions.get().map_or(&[], |Self(declared)| declared)
    }
}

pub(crate) struct Route<S> {
    pub(crate) id: &'static str,
    pub(crate) method: Method,
    pub(crate) path: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) query: &'static [&'static [Parameter]],
    pub(crate) body: Option<Content>,
    pub(crate) answer: (StatusCode, Content),
    /// Anything else that the document should say of the operation.
    pub(crate) more: Value,
    pub(crate) handler: MethodRouter<S>,
}

impl<S> Route<S> {
    /// One that answers with a `T`, as JSON.
    pub(crate) fn get<T: JsonSchema>(
        id: &'static str,
        path: &'static str,
        query: &'static [&'static [Parameter]],
        handler: MethodRouter<S>,
        summary: &'static str,
    ) -> Self {
        let answer = (StatusCode::OK, content::<T>(JSON));
        Self {
            id,
            method: Method::GET,
            path,
            summary,
            query,
            body: None,
            answer,
            more: Value::Null,
            handler,
        }
    }

    /// One that takes a `B`, and answers with a `T`.
    pub(crate) fn post<B: JsonSchema, T: JsonSchema>(
        id: &'static str,
        path: &'static str,
        handler: MethodRouter<S>,
        summary: &'static str,
    ) -> Self {
        // What may be left out of a request is not what may be left out of an answer.
        let schema = |_: &mut SchemaGenerator| {
            SchemaSettings::draft2020_12()
                .with(|it| it.meta_schema = None)
                .into_generator()
                .into_root_schema_for::<B>()
        };
        Self {
            method: Method::POST,
            body: Some((JSON, schema)),
            ..Self::get::<T>(id, path, &[], handler, summary)
        }
    }
}

/// What the routes of one service have in common.
pub(crate) struct Service {
    pub(crate) title: &'static str,
    pub(crate) description: &'static str,
    /// The schema of each `{name}` in a path.
    pub(crate) path_parameter: fn(&str) -> Value,
    pub(crate) failure: Content,
    pub(crate) failures: &'static [(u16, &'static str)],
}

pub(crate) fn router<S: Clone + Send + Sync + 'static>(routes: Vec<Route<S>>) -> Router<S> {
    let add = |router: Router<S>, it: Route<S>| {
        router.route(it.path, it.handler.layer(Extension(Declared(it.query))))
    };
    routes.into_iter().fold(Router::new(), add)
}

/// The OpenAPI 3.1 document.
pub(crate) fn document<S>(service: &Service, routes: &[Route<S>]) -> Value {
    let mut settings = SchemaSettings::draft2020_12().for_serialize();
    settings.definitions_path = "/components/schemas".into();
    let mut generator = settings.into_generator();
    let mut describe = |description: &str, (media_type, schema): Content| json!({"description": description, "content": {media_type: {"schema": schema(&mut generator)}}});
    let failures = service.failures.iter();
    let failures: Map<_, _> = failures
        .map(|(status, why)| (status.to_string(), describe(why, service.failure)))
        .collect();

    let mut paths = json!({});
    for route in routes {
        let in_path =
            route.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let in_path = in_path.map(|name| json!({"name": name, "in": "path", "required": true, "schema": (service.path_parameter)(name)}));
        let in_query = route.query.iter().copied().flatten().map(|it| {
            let is_required = matches!(it.kind, Kind::RequiredText);
            json!({"name": it.name, "in": "query", "description": it.about, "required": is_required, "schema": it.kind.schema()})
        });
        let mut responses =
            json!({route.answer.0.as_str(): describe("The answer.", route.answer.1)});
        if route.method == Method::GET {
            responses["304"] = json!({"description": "The ETag in If-None-Match is still right."});
        }
        for status in failures.keys() {
            responses[status] = json!({"$ref": format!("#/components/responses/{status}")});
        }
        let parameters: Vec<_> = in_path.chain(in_query).collect();
        let mut operation = json!({"operationId": route.id, "summary": route.summary, "parameters": parameters, "responses": responses});
        if let Some(body) = route.body {
            operation["requestBody"] = describe("The request.", body);
            operation["requestBody"]["required"] = json!(true);
        }
        route
            .more
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| operation[key] = value.clone());
        paths[route.path][route.method.as_str().to_lowercase()] = operation;
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": service.title, "description": service.description, "version": "1"},
        "paths": paths,
        "components": {"responses": failures, "schemas": generator.take_definitions(true)},
    })
}
