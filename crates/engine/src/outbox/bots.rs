//! The group bots of Feishu, DingTalk, WeCom and Slack.

use std::collections::BTreeSet;

use reqwest::{RequestBuilder, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

use super::digest::Digest;
use super::http::{Http, refusal};
use super::letter::Failure;
use super::webhook::sign;
use crate::config::oncall::Transport;
use crate::web::short_body;

/// WeCom's limit on a text, in bytes. The others allow more than anyone would read.
const ROOM: usize = 2048;
const DINGTALK_MENTIONS: usize = 50;
/// Feishu takes a body of 20 KB, and this many of the longest ids leave room for the text.
const FEISHU_MENTIONS: usize = 150;

/// How a bot says that it failed, which it may do under HTTP 200.
struct Verdict {
    code: &'static str,
    message: &'static str,
    /// The codes that the same message would get again. Any other is tried again, since each vendor has more codes for
    /// "busy" than it documents.
    lasting: &'static [&'static str],
}

const FEISHU: Verdict = Verdict { code: "code", message: "msg", lasting: &["19001", "19021", "19022", "19024"] };
const DINGTALK: Verdict = Verdict {
    code: "errcode",
    message: "errmsg",
    lasting: &[
        "300001", "300005", "310000", "400101", // a wrong token, signature, keyword or IP address
        "400013", "400102", "400106", // the group or the bot is gone, or the bot is switched off
        "430101", "430102", "430103", "430104", // its content is refused, and would take later pages down with it
    ],
};
const WECOM: Verdict = Verdict { code: "errcode", message: "errmsg", lasting: &["93000"] };

pub(super) async fn post(http: &Http, bot: &Transport, digest: &Digest<'_>) -> Result<(), Failure> {
    let (request, verdict) = match bot {
        Transport::Feishu { url, secret } => (feishu(http.post(url)?, secret.as_ref(), digest), Some(FEISHU)),
        Transport::Dingtalk { url, secret } => (dingtalk(http.post(url)?, secret.as_ref(), digest), Some(DINGTALK)),
        Transport::Wecom { url } => (wecom(http.post(url)?, digest), Some(WECOM)),
        Transport::Slack { url } => (slack(http.post(url)?, digest), None),
        Transport::Email(_) | Transport::Webhook(_) => return Err(Failure::lasting("this channel is no bot")),
    };
    let response = request.send().await?;
    let status = response.status();
    let may_pass =
        status.is_server_error() || [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS].contains(&status);
    let mut failure = refusal(&response, may_pass, digest.now);
    let body = short_body(response).await?;
    match verdict.map(|verdict| verdict.read(&body)) {
        Some(Some(Err(refused))) => {
            return Err(Failure { may_pass: may_pass || refused.may_pass, pause: failure.pause, ..refused });
        }
        Some(None) if status.is_success() => {
            return Err(Failure::passing("the answer was not a bot's; check the channel's `url` and `type`"));
        }
        _ if status.is_success() => return Ok(()),
        _ => {}
    }
    // Slack says why in one word, such as `channel_is_archived`. Anything longer might quote the address.
    if (1..64).contains(&body.len()) && body.iter().all(|byte| byte.is_ascii_lowercase() || *byte == b'_') {
        failure.reason = format!("{}: {}", failure.reason, String::from_utf8_lossy(&body));
    }
    Err(failure)
}

impl Verdict {
    /// `None` if the body has no code.
    fn read(&self, body: &[u8]) -> Option<Result<(), Failure>> {
        let reply: Value = serde_json::from_slice(body).unwrap_or_default();
        let code = match &reply[self.code] {
            Value::Number(code) => code.to_string(),
            Value::String(code) => code.clone(),
            _ => return None,
        };
        if code == "0" {
            return Some(Ok(()));
        }
        let reason =
            format!("the bot refused it with code {code}: {}", reply[self.message].as_str().unwrap_or_default());
        Some(Err(Failure::new(reason, !self.lasting.contains(&code.as_str()))))
    }
}

fn feishu(request: RequestBuilder, secret: Option<&SecretString>, digest: &Digest<'_>) -> RequestBuilder {
    let people = first(FEISHU_MENTIONS, digest.handles(|contact| contact.feishu.as_ref()));
    let text = digest.text(ROOM, defuse) + &mentions(&people, |id| format!(r#"<at user_id="{id}"></at>"#));
    let mut body = json!({ "msg_type": "text", "content": { "text": text } });
    if let Some(secret) = secret {
        let seconds = digest.now.utc().timestamp();
        body["timestamp"] = seconds.to_string().into();
        body["sign"] = sign(format!("{seconds}\n{}", secret.expose_secret()).as_bytes(), "").into();
    }
    request.json(&body)
}

fn dingtalk(request: RequestBuilder, secret: Option<&SecretString>, digest: &Digest<'_>) -> RequestBuilder {
    let ids = first(DINGTALK_MENTIONS, digest.handles(|contact| contact.dingtalk.as_ref()));
    let mobiles = digest.handles(|contact| contact.mobile.as_ref().filter(|_| contact.dingtalk.is_none()));
    let mobiles = first(DINGTALK_MENTIONS - ids.len(), mobiles);
    let text = digest.text(ROOM, defuse) + &mentions(&(&ids | &mobiles), |handle| format!("@{handle}"));
    let at = json!({ "atUserIds": ids, "atMobiles": mobiles, "isAtAll": false });
    let request =
        request.json(&json!({ "msgtype": "text", "text": { "content": text }, "at": at, "msgUuid": digest.id() }));
    let Some(secret) = secret.map(ExposeSecret::expose_secret) else { return request };
    let millis = digest.now.millis().to_string();
    request.query(&[("sign", sign(secret.as_bytes(), &format!("{millis}\n{secret}"))), ("timestamp", millis)])
}

fn wecom(request: RequestBuilder, digest: &Digest<'_>) -> RequestBuilder {
    let text = json!({
        "content": digest.text(ROOM, defuse),
        "mentioned_list": digest.handles(|contact| contact.wecom.as_ref()),
        "mentioned_mobile_list": digest.handles(|contact| contact.mobile.as_ref().filter(|_| contact.wecom.is_none())),
    });
    request.json(&json!({ "msgtype": "text", "text": text }))
}

fn slack(request: RequestBuilder, digest: &Digest<'_>) -> RequestBuilder {
    let people = digest.handles(|contact| contact.slack.as_ref());
    let text =
        digest.text(ROOM, |line| defuse(line).replace('&', "&amp;")) + &mentions(&people, |id| format!("<@{id}>"));
    request.json(&json!({ "text": text, "unfurl_links": false, "unfurl_media": false }))
}

fn first(most: usize, handles: BTreeSet<&String>) -> BTreeSet<&String> {
    handles.into_iter().take(most).collect()
}

fn mentions(handles: &BTreeSet<&String>, markup: impl Fn(&str) -> String) -> String {
    let mentions: Vec<_> = handles.iter().map(|handle| markup(handle)).collect();
    if mentions.is_empty() { String::new() } else { format!("\n{}", mentions.join(" ")) }
}

/// Every bot's mentions and disguised links need one of these. Their full-width twins read the same and do nothing.
fn defuse(line: &str) -> String {
    line.replace('<', "＜").replace('>', "＞").replace('@', "＠").replace("](", "]（")
}
