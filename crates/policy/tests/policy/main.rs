mod masking;
mod rbac;

use ksift_policy::ClusterName;

fn prod() -> ClusterName {
    ClusterName { id: Some("N9xn".into()), name: "Prod EU".into() }
}
