//! SQLite, where each value has its own type whatever its column says.

use std::time::{Duration, Instant};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use reach_core::json::plain_text;
use serde_json::Value;
use sqlx::error::BoxDynError;
use sqlx::sqlite::{SqliteConnectOptions, SqliteQueryResult, SqliteRow};
use sqlx::{ConnectOptions, Executor, Row, SqliteConnection, TypeInfo, ValueRef};

use super::{Outcome, Query, Terms, Trouble, collect, declared};

const STEPS_BETWEEN_LOOKS_AT_THE_CLOCK: i32 = 10_000;

pub async fn connect(options: &SqliteConnectOptions, terms: Terms) -> sqlx::Result<SqliteConnection> {
    let mut options = options.clone().busy_timeout(terms.timeout);
    if !terms.may_write {
        options = options.read_only(true);
    }
    options.disable_statement_logging().connect().await
}

pub async fn fetch(
    connection: &mut SqliteConnection,
    query: &Query<'_>,
    timeout: Duration,
) -> Result<Outcome, Trouble> {
    let deadline = Instant::now() + timeout;
    let may_go_on = move || Instant::now() < deadline;
    connection.lock_handle().await?.set_progress_handler(STEPS_BETWEEN_LOOKS_AT_THE_CLOCK, may_go_on);
    let mut statement = sqlx::query(declared(query.text));
    for (_, value) in query.arguments {
        statement = match value {
            Value::Null => statement.bind(None::<String>),
            Value::Bool(flag) => statement.bind(*flag),
            Value::Number(number) if number.is_i64() => statement.bind(number.as_i64()),
            Value::Number(number) if number.is_f64() => statement.bind(number.as_f64()),
            _ => statement.bind(plain_text(value).into_owned()),
        };
    }
    collect(connection.fetch_many(statement), query.max_rows, SqliteQueryResult::rows_affected, cell).await
}

fn cell(row: &SqliteRow, index: usize) -> Result<Value, BoxDynError> {
    let raw = row.try_get_raw(index)?;
    Ok(match raw.type_info().name() {
        _ if raw.is_null() => Value::Null,
        "INTEGER" => row.try_get_unchecked::<i64, _>(index)?.into(),
        "REAL" => row.try_get_unchecked::<f64, _>(index)?.into(),
        "BLOB" => BASE64_STANDARD.encode(row.try_get_unchecked::<&[u8], _>(index)?).into(),
        _ => row.try_get_unchecked::<String, _>(index)?.into(),
    })
}
