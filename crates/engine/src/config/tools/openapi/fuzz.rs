//! The importer, on mutations of a real description.

use chrono::Utc;
use reach_core::Scope;
use reach_core::tools::Occasion;
use serde_json::{Value, json};

use super::operation::without;
use super::{Description, Document, parse, rest};
use crate::config::yaml_options;

#[test]
fn whatever_imports_reads_back_from_its_yaml_and_can_be_called() {
    let sample = include_str!("../../../../../../tests/integration/connectors/catalogue.yaml");
    let read = |yaml: &str| serde_saphyr::from_str_with_options::<Value>(yaml, yaml_options()).unwrap();
    let occasion = Occasion { now: Utc::now().with_timezone(&chrono_tz::UTC), is_write: true, is_strict: false };
    reach_fuzz::trees(&read(sample), 100, |tree| {
        let Ok(description) = Description::of(Document(tree.clone())) else { return };
        let written = read(&description.to_yaml("shop").unwrap());
        let connector = &written["connectors"][0];
        // The connector's key is no argument of an action.
        let [header, query] = ["header", "query"].map(|place| connector["transport"]["auth"][place].as_str());
        let unkeyed = description.actions.iter().map(|action| without(action, header.as_slice(), query.as_slice()));
        assert_eq!(connector["actions"], json!(unkeyed.collect::<Vec<_>>()));
        for action in description.actions.iter().map(|action| parse(action).unwrap()) {
            let signature = action.signature(&rest::outline(&action).unwrap().placeholders).unwrap();
            let category = json!({ "id": "7", "name": "Cups", "colour": null, "children": [{ "name": "Mugs" }] });
            for args in [json!({ "id": 1, "with": ["a"], "body": category }), category] {
                signature.bind(args, &Scope::default(), occasion).ok();
            }
        }
    });
}
