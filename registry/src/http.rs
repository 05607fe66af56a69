//! What every service stands on: a bounded server, ETags, strict queries, and one table of routes
//! from which both the router and the OpenAPI document are made.

pub(crate) mod answer;
pub(crate) mod host;
pub(crate) mod query;
pub(crate) mod routes;
pub(crate) mod server;
