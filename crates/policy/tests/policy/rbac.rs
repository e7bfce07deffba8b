use ksift_policy::Action::{Download, Produce, Query};
use ksift_policy::{Action, ClusterName, Rbac};

use crate::prod;

const FILE: &str = r#"
admin_roles: [platform]
policies:
  - resource: [cluster, "*", topic, "orders*"]
    effect: Allow
    actions: [TOPIC_INSPECT, TOPIC_PRODUCE, TOPIC_CREATE, CONNECT_EDIT]
    role: support
  - resource: [cluster, Prod EU, topic, "*-audit"]
    effect: Stage
    actions: [TOPIC_PRODUCE, TOPIC_DATA_DOWNLOAD]
    roles: [support, guest]
  - resource: [cluster, N9xn]
    effect: Allow
    actions: [TOPIC_DATA_QUERY]
    role: guest
  - resource: [connect, "*"]
    effect: Allow
    actions: [TOPIC_INSPECT]
    role: operator
"#;

fn allowed(role: &str, cluster: &ClusterName, topic: &str) -> Vec<Action> {
    let rights = Rbac::parse(FILE, &[prod()]).unwrap().rights(&[role.into()], cluster);
    Action::ALL.into_iter().filter(|&action| rights.allows(action, topic)).collect()
}

#[test]
fn a_denial_wins_and_so_does_silence() {
    let other = ClusterName { id: None, name: "test".into() };
    assert_eq!(allowed("support", &prod(), "orders-eu"), [Query, Download, Produce]);
    assert_eq!(allowed("support", &prod(), "orders-audit"), [Query]);
    assert_eq!(allowed("support", &other, "orders-audit"), [Query, Download, Produce]);
    assert_eq!(allowed("support", &prod(), "my-orders"), []);
    assert_eq!(allowed("guest", &prod(), "anything"), [Query]);
    assert_eq!(allowed("guest", &other, "anything"), []);
    assert_eq!(allowed("operator", &prod(), "orders"), []);
    assert_eq!(allowed("platform", &prod(), "orders"), []);
}

#[test]
fn whoever_is_named_may_enter_unless_the_file_lists_who_may() {
    let rbac = Rbac::parse(FILE, &[prod()]).unwrap();
    let admits = |role: &str| rbac.admits(&[role.into()]);
    assert!(admits("operator") && admits("platform") && !admits("stranger"));
    assert!(rbac.is_admin(&["platform".into()]) && !rbac.is_admin(&["support".into()]));

    let listed = Rbac::parse(&format!("authorized_roles: [guest]{FILE}"), &[prod()]).unwrap();
    assert!(!listed.admits(&["support".into()]));
    assert!(!listed.rights(&["support".into()], &prod()).may_ever(Query));
}

#[test]
fn without_a_file_everyone_has_the_same_rights() {
    let rights = Rbac::uniform(true, false).rights(&[], &prod());
    assert!(rights.allows(Download, "any") && !rights.may_ever(Produce));
    assert!(!Rbac::uniform(false, false).rights(&[], &prod()).shows("any"));
}

#[test]
fn a_rule_that_would_be_passed_over_is_refused_with_its_line() {
    for (from, to, expected) in [
        ("TOPIC_DATA_DOWNLOAD", "TOPIC_DOWNLOAD", "line 10: unknown action `TOPIC_DOWNLOAD`"),
        ("Prod EU", "Prod", "line 8: no cluster is called `Prod`; there are N9xn, Prod EU"),
        ("*-audit", ".*-audit", "line 8: `.*-audit` is not a name"),
        ("*-audit", "a,b", "line 8: `a,b` matches no topic"),
        ("Stage", "deny", "line 9: "),
        ("    roles: [support, guest]\n", "", "line 8: a policy needs"),
        ("admin_roles: [platform]", "tenants: []", "line 2: ksift has no `tenants`"),
        ("admin_roles", "saml", "line 2: unknown field `saml`"),
    ] {
        let error = Rbac::parse(&FILE.replace(from, to), &[prod()]).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let saved = format!("\u{feff}---{}", FILE.replace('\n', " \r\n"));
    let debug = |yaml: &str| format!("{:?}", Rbac::parse(yaml, &[prod()]).unwrap());
    assert_eq!(debug(&saved), debug(FILE));
}
