//! Carries a call as a message to RabbitMQ, and waits for the broker's confirmation or a consumer's reply.

use std::sync::Arc;

use async_trait::async_trait;
use futures::StreamExt;
use lapin::options::{BasicConsumeOptions, BasicPublishOptions, ConfirmSelectOptions};
use lapin::types::{FieldTable, ShortString};
use lapin::uri::AMQPUri;
use lapin::{BasicProperties, Channel, Confirmation, Connection, ConnectionProperties, Consumer};
use reach_core::json::plain_text;
use serde_json::{Value, json};

use super::http::decode;
use super::link::Link;
use super::secrets::Secrets;
use super::{Call, Cause, Failure, Transport};
use crate::config::tools as config;

/// RabbitMQ's direct reply-to: it belongs to the channel that consumes from it, and needs no queue.
const REPLIES: &str = "amq.rabbitmq.reply-to";
const PERSISTENT: u8 = 2;
const LARGEST_REPLY: usize = 8 << 20;

pub struct Amqp {
    address: AMQPUri,
    exchange: String,
    secrets: Secrets,
    link: Link<Connection>,
}

impl Amqp {
    pub fn open(declared: &config::Amqp) -> Self {
        let (address, mut secrets) = (declared.address().expect("the config was validated"), Secrets::default());
        // The well-known default is also an ordinary word.
        if address.authority.userinfo.password != "guest" {
            secrets.declare(&address.authority.userinfo.password);
        }
        Self { address, exchange: declared.exchange.clone(), secrets, link: Link::new() }
    }

    async fn connection(&self) -> Result<Arc<Connection>, Failure> {
        let address = self.address.clone();
        let connect = || async move {
            Connection::connect_uri(address, ConnectionProperties::default()).await.map_err(|error| error.to_string())
        };
        let connection = self.link.get(|connection| connection.status().connected(), connect).await?;
        if connection.status().blocked() {
            return Err(Failure::new(Cause::Throttled, "blocked", "the broker is short of memory or disk"));
        }
        Ok(connection)
    }

    /// Each call has a channel of its own, since the broker closes one on any error.
    async fn channel(&self, awaits_reply: bool) -> Result<(Channel, Option<Consumer>), Failure> {
        let connection = self.connection().await?;
        let open = async {
            let channel = connection.create_channel().await?;
            channel.confirm_select(ConfirmSelectOptions::default()).await?;
            if !awaits_reply {
                return Ok((channel, None));
            }
            let options = BasicConsumeOptions { no_ack: true, ..Default::default() };
            let replies = channel.basic_consume(REPLIES.into(), "".into(), options, FieldTable::default()).await?;
            lapin::Result::Ok((channel, Some(replies)))
        };
        open.await.map_err(|error| self.failure(Cause::Unreachable, &error))
    }

    fn failure(&self, cause: Cause, error: &lapin::Error) -> Failure {
        Failure::new(cause, "broker_error", self.secrets.scrubbed(error.to_string()))
    }

    async fn reply(&self, mut replies: Consumer) -> Result<Value, Failure> {
        let gone = || Failure::new(Cause::Uncertain, "connection_lost", "the channel closed before a reply came");
        let reply = replies.next().await.ok_or_else(gone)?.map_err(|error| self.failure(Cause::Uncertain, &error))?;
        if reply.data.len() > LARGEST_REPLY {
            return Err(Failure::new(Cause::Unreadable, "too_large", "the reply is larger than 8 MB"));
        }
        let not_text = |_| Failure::new(Cause::Unreadable, "not_text", "the reply is not UTF-8");
        let mut value = decode(str::from_utf8(&reply.data).map_err(not_text)?, true)?;
        self.secrets.scrub(&mut value);
        Ok(value)
    }
}

fn routing_key(action: &config::Action, args: &Value) -> Result<ShortString, String> {
    let pattern = action.routing_key.as_deref().unwrap_or_default();
    let is_word = |name: &&str| !args[name].is_null() && args[name] != "" && !plain_text(&args[name]).contains('.');
    if let Some(name) = config::placeholders(pattern).into_iter().find(|name| !is_word(name)) {
        return Err(format!("`{name}` cannot be empty or hold a `.`. What should it be?"));
    }
    let key = config::filled(pattern, |name| plain_text(&args[name]));
    ShortString::try_new(key).map_err(|_| "The arguments make a routing key over 255 bytes. Shorten them.".into())
}

#[async_trait]
impl Transport for Amqp {
    fn vet(&self, action: &config::Action, args: &Value) -> Result<(), String> {
        routing_key(action, args).map(drop)
    }

    async fn prepare(&self) -> Result<(), Failure> {
        self.connection().await.map(drop)
    }

    async fn call(&self, Call { action, args, write, timeout, .. }: Call<'_>) -> Result<Value, Failure> {
        let key = routing_key(action, args).map_err(Failure::unsendable)?;
        let (channel, replies) = self.channel(action.awaits_reply()).await?;
        let id = write.map_or_else(|| uuid::Uuid::now_v7().to_string(), ToString::to_string);
        let mut properties = BasicProperties::default()
            .with_content_type("application/json".into())
            .with_delivery_mode(PERSISTENT)
            .with_message_id(id.as_str().into());
        if replies.is_some() {
            properties = properties.with_reply_to(REPLIES.into()).with_correlation_id(id.as_str().into());
            // Otherwise a consumer could take it long after a person had found that it never ran.
            properties = properties.with_expiration(timeout.as_millis().to_string().into());
        }
        // Without `mandatory`, the broker confirms a message that it drops for want of a queue.
        let options = BasicPublishOptions { mandatory: true, ..Default::default() };
        let (exchange, body) = (self.exchange.as_str().into(), args.to_string());
        let publish =
            async { channel.basic_publish(exchange, key.clone(), options, body.as_bytes(), properties).await?.await };
        match (publish.await, replies) {
            (Ok(Confirmation::Ack(None)), Some(replies)) => self.reply(replies).await,
            (Ok(Confirmation::Ack(None)), None) => Ok(json!({ "confirmed": true, "message_id": id })),
            (Ok(Confirmation::Ack(Some(_))), _) => {
                Err(Failure::new(Cause::NotTaken, "unroutable", format!("no queue takes the routing key {key}")))
            }
            // One queue may have taken what another refused.
            (Ok(_), _) => {
                Err(Failure::new(Cause::Uncertain, "not_confirmed", "the broker did not confirm the message"))
            }
            (Err(error), _) if error.is_amqp_soft_error() => Err(self.failure(Cause::NotTaken, &error)),
            (Err(error), _) => Err(self.failure(Cause::Uncertain, &error)),
        }
    }

    async fn probe(&self) -> Result<(), Failure> {
        self.channel(false).await.map(drop)
    }
}
