//! Identifiers, each with a type of its own.

use sha2::{Digest, Sha256};

/// Declares an identifier that is a string on the wire and in the store.
#[macro_export]
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema, utoipa::ToSchema)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

id!(
    /// An agent, as the config file names it.
    AgentName
);
id!(
    /// A member of staff.
    Username
);
id!(TicketId);
id!(ExperienceId);
id!(RunId);
id!(HandoffId);
id!(
    /// The record of one write action.
    WriteId
);
id!(
    /// 32 lowercase hex digits.
    TraceId
);
id!(
    /// 16 lowercase hex digits.
    SpanId
);

impl TraceId {
    pub fn random() -> Self {
        // Ordered by time, so that new traces land at the end of the store's indexes.
        Self(const_hex::encode(uuid::Uuid::now_v7().as_bytes()))
    }

    /// Accepts either letter case, and a UUID's hyphens.
    pub fn parse(text: &str) -> Option<Self> {
        hex_digits(&text.replace('-', ""), 32).map(Self)
    }
}

impl SpanId {
    pub fn random() -> Self {
        Self(random_hex::<8>())
    }

    pub fn parse(text: &str) -> Option<Self> {
        hex_digits(text, 16).map(Self)
    }
}

/// A new id. Ids are ordered by time, so that new rows land at the end of the store's indexes.
pub fn fresh_id<Id: From<String>>(prefix: &str) -> Id {
    format!("{prefix}_{}", uuid::Uuid::now_v7().simple()).into()
}

/// The id that sorts next after `earlier`, which [`fresh_id`] made.
pub fn id_after<Id: From<String>>(earlier: &str) -> Option<Id> {
    let (prefix, digits) = earlier.rsplit_once('_')?;
    Some(format!("{prefix}_{:032x}", u128::from_str_radix(digits, 16).ok()?.checked_add(1)?).into())
}

/// That many random bytes, in hex. They are fit for a secret, which an id ordered by time is not.
pub fn random_hex<const BYTES: usize>() -> String {
    const_hex::encode(rand::random::<[u8; BYTES]>())
}

fn hex_digits(text: &str, count: usize) -> Option<String> {
    (text.len() == count && text.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| text.to_ascii_lowercase())
}

/// 128 bits of SHA-256 over `parts`, in hex. Lengths are hashed too, so text cannot slide from one part to the next.
pub fn fingerprint(parts: &[&str]) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    const_hex::encode(&hash.finalize()[..16])
}
