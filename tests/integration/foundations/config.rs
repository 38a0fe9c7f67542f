use reach_engine::Workspace;
use reach_engine::config::Environment;

fn load(bytes: &[u8]) -> Result<Workspace, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("agent-reach.yaml"), bytes).unwrap();
    let environment = Environment::default().with("SECRET", "hunter2-hunter2");
    Workspace::open(folder.path(), environment).map_err(|error| error.to_string())
}

#[track_caller]
fn check(yaml: &str, expected: &str) {
    let message = load(yaml.as_bytes()).err().expect("the config is refused");
    assert!(message.contains(&format!("agent-reach.yaml:{expected}")), "{message}");
}

#[test]
fn a_wrong_config_names_its_file_line_and_field() {
    check("name: shop\nescalaton: {}", "2: escalaton: unknown field `escalaton`; did you mean `escalation`?");
    check(
        "roles:\n  support:\n    action: []",
        "3: roles.support.action: unknown field `action`; did you mean `actions`?",
    );
    check("\ntimezone: Asia/Shanghi", "2: timezone: `Asia/Shanghi` is not a time zone such as Asia/Shanghai; did you");
    check("agents:\n  - name: a\n    role: suport\nroles: {support: {}}", "3: agents[0].role: `roles` has no `suport`");
    check("agents:\n  - name: a", "2: agents[0]: missing field `role`");
    check("language: cn", "1: language: unknown value `cn`");
    check("name: shop\nstorage:\n  url: ${NOT_SET}", "3: storage.url: the environment variable NOT_SET is not set");
    check("name: shop\nroles: [a\n", "2: not valid YAML");
    check("name: one\nname: two", "2: not valid YAML");
}

#[test]
fn a_lookalike_of_a_space_or_a_colon_is_pointed_out() {
    for slip in ["  url:\u{a0}a", "  url：a", "\u{3000}url: a"] {
        check(&format!("name: shop\nstorage:\n{slip}"), "3: this line has a no-break or full-width space or colon");
    }
}

#[test]
fn a_misspelt_key_inside_a_connector_s_transport_is_found_too() {
    let yaml = "connectors:\n  - name: orders\n    transport:\n      type: rest\n      base_ur: http://127.0.0.1";
    check(yaml, "5: connectors[0].transport.base_ur: unknown field `base_ur`; did you mean `base_url`?");
}

#[test]
fn a_message_never_quotes_a_value_from_the_environment() {
    check("agents: ${SECRET}", "1: agents: invalid type: string \"${SECRET}\"");
}

#[test]
fn a_file_loads_the_same_however_notepad_saved_it() {
    let yaml = "name: 商店\r\nagents:\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{yaml}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [yaml.as_bytes(), format!("\u{feff}{yaml}").as_bytes(), &utf16] {
        assert_eq!(load(bytes).map(|workspace| workspace.config().name.clone()).as_deref(), Ok("商店"));
    }
    assert!(load(b"name: \xc9\xcc\xb5\xea").err().unwrap().contains("save it as UTF-8"));
}

#[test]
fn every_section_is_optional() {
    assert!(load(b"# nothing yet\n").is_ok());
}

#[test]
fn routing_and_memory_may_be_written_in_their_longer_form() {
    let yaml = "router: { strategy: intent-first, threshold: 0.8 }\n\
                memory: { type: kv_tree, storage: sqlite, retention_days: 7 }";
    let config = load(yaml.as_bytes()).unwrap().config();
    assert_eq!((config.routing.confidence.get(), config.memory.keep_closed), (0.8, reach_core::Period::days(7)));
}

#[test]
fn an_approval_rule_that_could_never_apply_is_refused() {
    let yaml = "connectors:\n- name: shop\n  transport: { type: rest, base_url: 'http://127.0.0.1' }\n  actions:\n  \
                - { name: pay, method: POST, path: /, params: { why: { type: string, enum: [goodwill] } }, \
                approval: { when: { arg: why, one_of: [godwill] } } }";
    check(yaml, "5: connectors[0].actions[0].approval: the `enum` of `why` lacks \"godwill\"");
    let joined = yaml.replace("[godwill]", "[goodwill，other]");
    check(&joined, "5: connectors[0].actions[0].approval: `one_of` has \"goodwill，other\" as one value");
}
