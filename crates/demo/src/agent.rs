//! One turn of the scripted agent. It makes the requests that a model-driven agent would.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use reach_core::Language;
use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::conversations::{Conversation, Speaker, State};
use crate::customers::Said;
use crate::intent::{Errand, Intent};
use crate::topics::Topic;

const SURE: f64 = 0.92;
const UNSURE: f64 = 0.3;

pub struct Turn<'a> {
    pub client: &'a Client,
    pub language: Language,
    /// It already holds what the customer has just said.
    pub conversation: &'a Conversation,
    pub said: &'a Said,
}

/// How a turn ends.
pub struct Ending {
    pub state: State,
    pub line: Option<String>,
    /// The engine's last reply, which names the trace and any ticket.
    pub reply: Value,
    /// The request so far, when `line` asks for the rest of it.
    pub unfinished: Option<String>,
}

impl Ending {
    fn new(state: State, line: &str, reply: &Value) -> Self {
        Self { state, line: (!line.is_empty()).then(|| line.to_owned()), reply: reply.clone(), unfinished: None }
    }
}

impl Turn<'_> {
    pub async fn take(&self) -> Result<Ending> {
        let heard = self.reach(json!({ "type": "message", "text": self.said.text })).await?;
        if heard["status"] == "pending" {
            // A person has the conversation, so the agent keeps quiet.
            return Ok(Ending::new(State::Waiting, "", &heard));
        }
        let request = self.request();
        match Intent::of(&request) {
            Intent::Person => self.conclude(json!({ "type": "human", "priority": "high" })).await,
            Intent::Question => self.answer_question().await,
            Intent::WhichOrder => {
                let question = self
                    .language
                    .pick("What is the order number? It looks like A1042.", "请问订单号是多少？格式如 A1042。");
                Ok(self.ask(question, &heard))
            }
            Intent::Errand { order, errand } => self.run_errand(&order, errand).await,
        }
    }

    pub async fn leave_to_model(&self) -> Result<Ending> {
        let request = self.with_conversation(json!({ "session_id": self.conversation.id.session() }));
        let reply: Value = self.client.post("/v1/run", &request).await?.json().await?;
        let state = if reply["ticket_id"].is_string() { State::Waiting } else { State::Answered };
        Ok(Ending::new(state, text(&reply["answer"]), &reply))
    }

    /// What was said, joined to the earlier request if it supplies what that one lacked.
    fn request(&self) -> String {
        let Some(earlier) = &self.conversation.unfinished else { return self.said.text.clone() };
        let joined = format!("{earlier}\n{}", self.said.text);
        if Intent::of(&joined) == Intent::of(earlier) { self.said.text.clone() } else { joined }
    }

    async fn answer_question(&self) -> Result<Ending> {
        let found = self.search(&self.said.text).await?;
        if let Some(ending) = self.answer_from_experience(&found).await? {
            return Ok(ending);
        }
        let passage = &found["passages"][0];
        let (draft, confidence) = match Topic::of(&self.said.text) {
            Some(topic) => (topic.wording(self.language).draft, topic.confidence),
            None => (
                self.language.pick(
                    "I'm not sure about that, so I'll check with a colleague.",
                    "这个问题我不太确定，帮您问一下同事。",
                ),
                UNSURE,
            ),
        };
        self.answer(draft, confidence, passage).await
    }

    async fn answer_from_experience(&self, found: &Value) -> Result<Option<Ending>> {
        let experience = &found["experiences"][0];
        if experience["match"] != "same" {
            return Ok(None);
        }
        let mut ending = self.answer(text(&experience["conclusion"]), SURE, experience).await?;
        if ending.state == State::Answered {
            ending.state = State::Learned;
        }
        Ok(Some(ending))
    }

    async fn run_errand(&self, order: &str, errand: Errand<'_>) -> Result<Ending> {
        let found = self.call("get_order", json!({ "order_id": order })).await?;
        if found["status"] != "ok" {
            let question = self
                .language
                .pick("I can't find that order. Could you check its number?", "没有查到这个订单，请核对一下订单号。");
            return Ok(self.ask(question, &found));
        }
        let details = &found["result"];
        match errand {
            _ if self.said.photo.is_some() => {
                let draft = self.language.pick(
                    "I'm sorry it arrived broken. We will send a replacement, and you need not return it.",
                    "很抱歉商品在运输中破损了。我们会为您补发，破损的无需寄回。",
                );
                self.answer_unsure(draft, self.language.pick("damaged in transit", "运输破损")).await
            }
            Errand::Track => self.track(order, details).await,
            Errand::Refund { amount } => self.refund(order, amount.unwrap_or(text(&details["paid"]))).await,
            Errand::Move { date: Some(date) } => {
                self.write("move_delivery", json!({ "order_id": order, "date": date })).await
            }
            Errand::Move { date: None } => {
                Ok(self.ask(self.language.pick("Which day suits you?", "请问改到哪一天？"), &found))
            }
        }
    }

    async fn refund(&self, order: &str, amount: &str) -> Result<Ending> {
        let check = json!({
            "type": "collab",
            "op": "handoff",
            "to": "finance-agent",
            "capability": "refund_check",
            "task_id": format!("refund-{order}"),
            "task": self.language.pick("Is anything left to refund on this order?", "这个订单还有可退金额吗？"),
            "input": { "order_id": order },
            "expect": { "refundable": "boolean" },
        });
        let id = self.reach(check).await?["handoff"]["id"].take();
        let checked = self.reach(json!({ "type": "collab", "op": "wait", "handoff_id": id, "seconds": 20 })).await?;
        match checked["handoff"]["result"]["refundable"].as_bool() {
            Some(true) => self.write("refund", json!({ "order_id": order, "amount": amount })).await,
            Some(false) => {
                let draft =
                    self.language.pick("That order has already been refunded in full.", "这个订单已经全额退款。");
                self.answer(draft, SURE, &Value::Null).await
            }
            None => self.conclude(json!({ "type": "human" })).await,
        }
    }

    async fn track(&self, order: &str, details: &Value) -> Result<Ending> {
        let parcel = self.call("track_parcel", json!({ "order_id": order })).await?;
        let (place, date) = (text(&parcel["result"]["place"]), text(&details["delivery_date"]));
        if parcel["status"] == "ok" {
            let draft = self.language.pick(
                format!("Your parcel is at {place}, and is due on {date}."),
                format!("您的包裹已到{place}，预计 {date} 送达。"),
            );
            return self.answer(&draft, SURE, &Value::Null).await;
        }
        let draft = self.language.pick(
            format!(
                "Your order has shipped and is due on {date}. Tracking is down, so we will ask the carrier to trace it."
            ),
            format!("您的订单已发货，预计 {date} 送达。物流暂时查不到，我们会向快递公司查件。"),
        );
        self.answer_unsure(&draft, self.language.pick("late parcel tracking", "包裹延误 物流")).await
    }

    async fn write(&self, action: &str, args: Value) -> Result<Ending> {
        let reply = self.call(action, args).await?;
        let waiting = |english, chinese| Ok(Ending::new(State::Waiting, self.language.pick(english, chinese), &reply));
        match text(&reply["status"]) {
            "ok" => self.answer(&confirmation(&reply["result"], self.language), SURE, &Value::Null).await,
            "needs_input" => Ok(self.ask(text(&reply["question"]), &reply)),
            "pending" => waiting("I have asked a colleague to approve this.", "已为您提交，正在等待同事审批。"),
            "unknown" => waiting(
                "I can't tell whether that went through. A colleague will check.",
                "暂时无法确认是否成功，同事会帮您核实。",
            ),
            _ => self.conclude(json!({ "type": "human" })).await,
        }
    }

    async fn answer_unsure(&self, draft: &str, policy: &str) -> Result<Ending> {
        self.answer(draft, UNSURE, &self.search(policy).await?["passages"][0]).await
    }

    /// `source` is the passage or the experience to cite, if there is one.
    async fn answer(&self, draft: &str, confidence: f64, source: &Value) -> Result<Ending> {
        let citations = Vec::from_iter(source["id"].as_str());
        self.conclude(json!({ "type": "answer", "draft": draft, "confidence": confidence, "citations": citations }))
            .await
    }

    fn with_conversation(&self, mut request: Value) -> Value {
        let role = |speaker| if speaker == Speaker::Customer { "user" } else { "assistant" };
        let lines = self.conversation.lines.iter();
        let photos = self.said.photo.iter();
        request["user_query"] = self.said.text.as_str().into();
        request["customer"] = json!({ "name": self.conversation.customer });
        request["messages"] = lines.map(|line| json!({ "role": role(line.speaker), "content": line.text })).collect();
        request["attachments"] = photos
            .map(|photo| json!({ "name": photo.name, "content_type": "image/png", "data": BASE64_STANDARD.encode(photo.png) }))
            .collect();
        request
    }

    async fn conclude(&self, request: Value) -> Result<Ending> {
        let request = self.with_conversation(request);
        let mut reply = self.reach(request.clone()).await?;
        if reply["status"] == "revise" {
            // A script has no better draft, so it stands by the first and lets a person decide.
            reply = self.reach(request).await?;
        }
        let state = if reply["status"] == "ok" { State::Answered } else { State::Waiting };
        Ok(Ending::new(state, text(&reply["answer"]), &reply))
    }

    fn ask(&self, question: &str, reply: &Value) -> Ending {
        Ending { unfinished: Some(self.request()), ..Ending::new(State::Answered, question, reply) }
    }

    async fn search(&self, query: &str) -> Result<Value> {
        self.reach(json!({ "type": "knowledge", "query": query, "top_k": 2 })).await
    }

    async fn call(&self, action: &str, args: Value) -> Result<Value> {
        let (action, customer) = (format!("orders.{action}"), json!({ "name": self.conversation.customer }));
        self.reach(json!({ "type": "tool", "action": action, "args": args, "context": { "customer": customer } })).await
    }

    async fn reach(&self, mut request: Value) -> Result<Value> {
        request["session_id"] = self.conversation.id.session().into();
        self.client.reach(&request).await
    }
}

/// Tells the customer what the order service says it did.
pub fn confirmation(result: &Value, language: Language) -> String {
    match (result["refunded"].as_str(), text(&result["delivery_date"])) {
        (Some(amount), _) => language.pick(
            format!("We have refunded {amount}. It will reach you within 5 working days."),
            format!("已为您退款 {amount}，5 个工作日内原路退回。"),
        ),
        (None, date) => language.pick(format!("Your delivery is now on {date}."), format!("已为您改到 {date} 送货。")),
    }
}
