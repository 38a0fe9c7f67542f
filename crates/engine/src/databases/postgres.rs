//! PostgreSQL, where the server says which type each argument must have.

use std::fmt::Write as _;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use bytes::Buf;
use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use chrono_tz::Tz;
use reach_core::json::plain_text;
use reach_core::zoned_text;
use rust_decimal::Decimal;
use serde::Serialize;
use serde_json::Value;
use sqlx::error::BoxDynError;
use sqlx::postgres::{PgArguments, PgConnectOptions, PgHasArrayType, PgQueryResult, PgRow};
use sqlx::postgres::{PgTypeInfo, PgTypeKind, PgValueRef};
use sqlx::{Arguments, Column, ConnectOptions, Decode, Either, Encode, Executor, PgConnection, Postgres};
use sqlx::{Row, Statement, Type, TypeInfo, ValueRef};
use uuid::Uuid;

use super::{Outcome, Query, Terms, Trouble, collect, declared};

type Converted<T> = Result<T, BoxDynError>;

pub async fn connect(options: &PgConnectOptions, terms: Terms) -> sqlx::Result<PgConnection> {
    // At start-up and not by SET, which a pooler would pass on to its other clients.
    let mut options = options.clone().options([("statement_timeout", terms.timeout.as_millis().max(1))]);
    if !terms.may_write {
        options = options.options([("default_transaction_read_only", "on")]);
    }
    let mut connection = options.disable_statement_logging().connect().await?;
    // sqlx starts in UTC, where `current_date` is not the workspace's today.
    connection.execute(declared(&format!("SET TIME ZONE '{}'", terms.zone.name()))).await?;
    Ok(connection)
}

pub async fn fetch(connection: &mut PgConnection, query: &Query<'_>, zone: Tz) -> Result<Outcome, Trouble> {
    let statement = connection.prepare(declared(query.text)).await?;
    let types = statement.parameters().and_then(Either::left).unwrap_or_default();
    let mut arguments = PgArguments::default();
    for ((name, value), kind) in query.arguments.iter().zip(types) {
        bind(&mut arguments, kind, value, zone).map_err(|why| Trouble::Argument((*name).to_owned(), why))?;
    }
    let steps = connection.fetch_many(statement.query_with(arguments));
    collect(steps, query.max_rows, PgQueryResult::rows_affected, |row, index| cell(row, index, zone)).await
}

/// The name of the type that a value or its items are sent as, and whether it is a list.
fn wire_type(kind: &PgTypeInfo) -> (&str, bool) {
    match (kind.kind(), kind.name()) {
        (PgTypeKind::Array(item), _) => (wire_type(item).0, true),
        (PgTypeKind::Domain(base), _) => wire_type(base),
        (PgTypeKind::Enum(_), _) | (_, "VARCHAR" | "CHAR" | "NAME" | "citext") => ("TEXT", false),
        (_, name) => (name, false),
    }
}

fn bind(arguments: &mut PgArguments, kind: &PgTypeInfo, value: &Value, zone: Tz) -> Converted<()> {
    let (name, is_list) = wire_type(kind);
    let slot = Slot { arguments, value, is_list };
    let local = |text: &str| -> Converted<NaiveDateTime> {
        let zoned = DateTime::parse_from_rfc3339(text).map(|time| time.with_timezone(&zone).naive_local());
        let midnight = |_| text.parse::<NaiveDate>().map(NaiveDateTime::from);
        Ok(zoned.or_else(|_| text.replacen(' ', "T", 1).parse()).or_else(midnight)?)
    };
    let instant = |text: &str| -> Converted<DateTime<Utc>> {
        let Ok(time) = DateTime::parse_from_rfc3339(text) else {
            return Ok(local(text)?.and_local_timezone(zone).earliest().ok_or("the clocks skip that time")?.to_utc());
        };
        Ok(time.to_utc())
    };
    let decimal = |text: &str| Decimal::from_str_exact(text).or_else(|_| Decimal::from_scientific(text));
    let bound = match name {
        "TEXT" => slot.fill(str::parse::<String>),
        "BOOL" => slot.fill(str::parse::<bool>),
        "INT2" => slot.fill(str::parse::<i16>),
        "INT4" => slot.fill(str::parse::<i32>),
        "INT8" => slot.fill(str::parse::<i64>),
        "FLOAT4" => slot.fill(str::parse::<f32>),
        "FLOAT8" => slot.fill(str::parse::<f64>),
        "NUMERIC" => slot.fill(decimal),
        "UUID" => slot.fill(str::parse::<Uuid>),
        "DATE" => slot.fill(str::parse::<NaiveDate>),
        "TIME" => slot.fill(str::parse::<NaiveTime>),
        "TIMESTAMP" => slot.fill(local),
        "TIMESTAMPTZ" => slot.fill(instant),
        "BYTEA" => slot.fill(|text| BASE64_STANDARD.decode(text)),
        "JSON" | "JSONB" if !is_list => slot.arguments.add(Some(value).filter(|value| !value.is_null())),
        _ => return Err(format!("write it as `:name::text::{}`", kind.name().to_lowercase()).into()),
    };
    bound.map_err(|why| format!("it must be of the type {} ({why})", kind.name().to_lowercase()).into())
}

struct Slot<'a> {
    arguments: &'a mut PgArguments,
    value: &'a Value,
    is_list: bool,
}

impl Slot<'_> {
    fn fill<T, E: Into<BoxDynError>>(self, parse: impl Fn(&str) -> Result<T, E>) -> Converted<()>
    where
        T: for<'q> Encode<'q, Postgres> + Type<Postgres> + PgHasArrayType + 'static,
    {
        let one = |value: &Value| (!value.is_null()).then(|| parse(&plain_text(value)).map_err(E::into)).transpose();
        match (self.is_list, self.value) {
            (false, value) => self.arguments.add(one(value)?),
            (true, Value::Null) => self.arguments.add(None::<Vec<T>>),
            (true, Value::Array(items)) => self.arguments.add(items.iter().map(one).collect::<Converted<Vec<_>>>()?),
            (true, _) => Err("it is not a list".into()),
        }
    }
}

fn cell(row: &PgRow, index: usize, zone: Tz) -> Converted<Value> {
    fn read<T, Shown: Serialize>(raw: PgValueRef<'_>, is_list: bool, show: impl Fn(T) -> Shown) -> Converted<Value>
    where
        T: for<'r> Decode<'r, Postgres> + Type<Postgres>,
    {
        if !is_list {
            return Ok(serde_json::to_value(show(T::decode(raw)?))?);
        }
        let items = <Vec<Option<T>> as Decode<'_, Postgres>>::decode(raw)?;
        Ok(serde_json::to_value(items.into_iter().map(|item| item.map(&show)).collect::<Vec<_>>())?)
    }
    use std::convert::identity as same;

    let (raw, kind) = (row.try_get_raw(index)?, row.column(index).type_info());
    if raw.is_null() {
        return Ok(Value::Null);
    }
    let (name, is_list) = wire_type(kind);
    // No calendar type holds these.
    match (name, raw.as_bytes()?) {
        ("DATE" | "TIMESTAMP" | "TIMESTAMPTZ", [0x7f, 0xff, 0xff, 0xff, ..]) => return Ok("infinity".into()),
        ("DATE" | "TIMESTAMP" | "TIMESTAMPTZ", [0x80, 0, 0, 0, ..]) => return Ok("-infinity".into()),
        _ => {}
    }
    match name {
        "TEXT" => read(raw, is_list, same::<String>),
        "BOOL" => read(raw, is_list, same::<bool>),
        "INT2" => read(raw, is_list, same::<i16>),
        "INT4" => read(raw, is_list, same::<i32>),
        "INT8" => read(raw, is_list, same::<i64>),
        "FLOAT4" => read(raw, is_list, same::<f32>),
        "FLOAT8" => read(raw, is_list, same::<f64>),
        "NUMERIC" => read(raw, is_list, |Numeric(number)| number),
        "UUID" => read(raw, is_list, |id: Uuid| id.to_string()),
        "DATE" => read(raw, is_list, same::<NaiveDate>),
        "TIME" => read(raw, is_list, same::<NaiveTime>),
        "TIMESTAMP" => read(raw, is_list, same::<NaiveDateTime>),
        "TIMESTAMPTZ" => read(raw, is_list, |time: DateTime<Utc>| zoned_text(time.with_timezone(&zone))),
        "BYTEA" => read(raw, is_list, |bytes: Vec<u8>| BASE64_STANDARD.encode(bytes)),
        "JSON" | "JSONB" => read(raw, is_list, same::<Value>),
        "VOID" => Ok(Value::Null),
        _ => Err(format!("its type is {}; cast it with ::text", kind.name().to_lowercase()).into()),
    }
}

/// A NUMERIC with every digit. `Decimal` would round it to 28, and write 0.00 as 0.
struct Numeric(Value);

impl Type<Postgres> for Numeric {
    fn type_info() -> PgTypeInfo {
        <Decimal as Type<Postgres>>::type_info()
    }
}

impl Decode<'_, Postgres> for Numeric {
    /// The digits come in groups of four, and `weight` is the power of 10,000 of the first.
    fn decode(value: PgValueRef<'_>) -> Converted<Self> {
        let mut bytes = value.as_bytes()?;
        let (count, weight) = (bytes.try_get_u16()?, i32::from(bytes.try_get_i16()?));
        let (sign, scale) = (bytes.try_get_u16()?, bytes.try_get_u16()?);
        let groups = (0..count).map(|_| bytes.try_get_u16()).collect::<Result<Vec<_>, _>>()?;
        let group = |power: i32| usize::try_from(weight - power).ok().and_then(|at| groups.get(at)).unwrap_or(&0);
        let mut text = match sign {
            0 => group(weight.max(0)).to_string(),
            0x4000 => format!("-{}", group(weight.max(0))),
            0xd000 => return Ok(Self("Infinity".into())),
            0xf000 => return Ok(Self("-Infinity".into())),
            _ => return Ok(Self("NaN".into())),
        };
        (0..weight).rev().try_for_each(|power| write!(text, "{:04}", group(power)))?;
        if scale > 0 {
            text.push('.');
            let length = text.len() + usize::from(scale);
            (1..=i32::from(scale.div_ceil(4))).try_for_each(|place| write!(text, "{:04}", group(-place)))?;
            text.truncate(length);
        }
        Ok(Self(Value::Number(text.parse()?)))
    }
}
