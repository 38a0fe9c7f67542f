//! MySQL and MariaDB.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use chrono::{NaiveDate, NaiveDateTime};
use reach_core::json::plain_text;
use rust_decimal::Decimal;
use serde_json::{Value, json};
use sqlx::error::BoxDynError;
use sqlx::mysql::types::MySqlTime;
use sqlx::mysql::{MySqlConnectOptions, MySqlQueryResult, MySqlRow};
use sqlx::{Column, ConnectOptions, Executor, MySqlConnection, Row, TypeInfo, ValueRef};

use super::{Outcome, Query, Terms, Trouble, collect, declared};

pub async fn connect(options: &MySqlConnectOptions, terms: Terms) -> sqlx::Result<MySqlConnection> {
    // The server's own time zone and meaning of `||`, as its other clients have them.
    let options = options.clone().timezone(None).pipes_as_concat(false);
    let mut connection = options.disable_statement_logging().connect().await?;
    let (seconds, millis) = (terms.timeout.as_secs_f64(), terms.timeout.as_millis());
    // Only MariaDB reads the first comment, and only MySQL the second.
    let limit = format!("/*M! , max_statement_time = {seconds} */ /*!50708 , max_execution_time = {millis} */");
    connection.execute(declared(&format!("SET autocommit = 1 {limit}"))).await?;
    if !terms.may_write {
        connection.execute("SET SESSION TRANSACTION READ ONLY").await?;
    }
    Ok(connection)
}

pub async fn fetch(connection: &mut MySqlConnection, query: &Query<'_>) -> Result<Outcome, Trouble> {
    let mut statement = sqlx::query(declared(query.text));
    for (_, value) in query.arguments {
        let decimal = value.as_number().and_then(|number| Decimal::from_str_exact(number.as_str()).ok());
        statement = match (value, value.as_i64(), decimal) {
            (Value::Null, ..) => statement.bind(None::<String>),
            (Value::Bool(flag), ..) => statement.bind(*flag),
            (_, Some(whole), _) => statement.bind(whole),
            (_, _, Some(decimal)) => statement.bind(decimal),
            _ => statement.bind(plain_text(value).into_owned()),
        };
    }
    collect(connection.fetch_many(statement), query.max_rows, MySqlQueryResult::rows_affected, cell).await
}

fn cell(row: &MySqlRow, index: usize) -> Result<Value, BoxDynError> {
    if row.try_get_raw(index)?.is_null() {
        return Ok(Value::Null);
    }
    Ok(match row.column(index).type_info().name() {
        name if name.ends_with("UNSIGNED") => row.try_get_unchecked::<u64, _>(index)?.into(),
        "YEAR" | "BIT" => row.try_get_unchecked::<u64, _>(index)?.into(),
        // BOOLEAN is TINYINT(1), which often holds a status.
        "BOOLEAN" | "TINYINT" | "SMALLINT" | "MEDIUMINT" | "INT" | "BIGINT" => {
            row.try_get_unchecked::<i64, _>(index)?.into()
        }
        "FLOAT" => row.try_get::<f32, _>(index)?.into(),
        "DOUBLE" => row.try_get::<f64, _>(index)?.into(),
        "DECIMAL" => {
            let text: &str = row.try_get_unchecked(index)?;
            // ZEROFILL's leading zeros make it no JSON number.
            text.parse().map_or_else(|_| text.into(), Value::Number)
        }
        "DATE" => json!(row.try_get::<NaiveDate, _>(index)?),
        "DATETIME" | "TIMESTAMP" => json!(row.try_get_unchecked::<NaiveDateTime, _>(index)?),
        "TIME" => row.try_get::<MySqlTime, _>(index)?.to_string().into(),
        "JSON" => serde_json::from_str(row.try_get_unchecked(index)?)?,
        // Text with a `_bin` collation is announced as binary, so the type cannot tell the two apart.
        _ => match String::from_utf8(row.try_get_unchecked(index)?) {
            Ok(text) => text.into(),
            Err(binary) => BASE64_STANDARD.encode(binary.as_bytes()).into(),
        },
    })
}
