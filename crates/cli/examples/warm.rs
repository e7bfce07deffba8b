//! For the benchmark: reads a topic's newest 100 records a few times on one pool of connections, as
//! a server would, and prints the count and the wall seconds of the last time.
//!
//! Usage: `warm BOOTSTRAP TOPIC PROPERTIES`

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, bail};
use ksift_config::{Profile, Properties};
use ksift_engine::output::Json;
use ksift_engine::{Cluster, Event, Limits, Order, Plan, Query, Topics};

const WARM_UPS: usize = 3;

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [bootstrap, topic, properties] = &arguments[..] else {
        bail!("usage: warm BOOTSTRAP TOPIC PROPERTIES");
    };
    let mut profile = Profile::default();
    profile.properties = Properties::read(properties.as_ref())?;
    profile.properties.set("bootstrap.servers", bootstrap);
    let cluster = profile.set_up()?.into_cluster();
    for _ in 0..WARM_UPS {
        newest(&cluster, topic).await?;
    }
    let started = Instant::now();
    let count = newest(&cluster, topic).await?;
    println!("{count} {}", started.elapsed().as_secs_f64());
    Ok(())
}

async fn newest(cluster: &Cluster, topic: &str) -> Result<u64> {
    let topics = Topics::Names(vec![topic.to_owned()]);
    let query = Query { topics, order: Order::Newest, ..Query::default() };
    let limits = Limits { matches: Some(100.try_into()?), ..Limits::default() };
    let plan = Plan::search(cluster, query, None).await?;
    let render = Arc::new(Json::lines(&plan));
    let mut search = plan.run(Some(render), limits);
    loop {
        if let Event::Done(summary) = search.next().await {
            return Ok(summary.progress.tally.matched);
        }
    }
}
