//! A stand-in server in a container beside the node, on kind's network.

use std::time::Duration;

use anyhow::{Context, Result};
use testcontainers::bollard::models::PortBinding;
use testcontainers::core::IntoContainerPort;
use testcontainers::runners::AsyncRunner;
use testcontainers::{ContainerAsync, GenericImage, ImageExt};

use super::Node;
use super::image::REPOSITORY;

const START_LIMIT: Duration = Duration::from_secs(120);

/// Dropping it removes the container.
pub struct Container {
    pub url_from_here: String,
    pub url_from_pods: String,
    _running: ContainerAsync<GenericImage>,
}

impl Node {
    /// Runs the stand-ins' image with these arguments, to serve HTTP on that port.
    pub async fn start_beside(&self, arguments: [String; 2], port: u16) -> Result<Container> {
        let running = GenericImage::new(REPOSITORY, &self.stand_ins.tag)
            .with_exposed_port(port.tcp())
            .with_cmd(arguments)
            .with_network("kind")
            .with_startup_timeout(START_LIMIT)
            // testcontainers would publish it on every interface.
            .with_host_config_modifier(move |config| {
                let loopback = PortBinding { host_ip: Some("127.0.0.1".into()), host_port: None };
                config.publish_all_ports = Some(false);
                config.port_bindings = Some([(format!("{port}/tcp"), Some(vec![loopback]))].into());
            })
            .start()
            .await
            .context("testcontainers needs Docker's API; for podman, set DOCKER_HOST")?;
        let published = running.get_host_port_ipv4(port).await?;
        let address = self.engine.on_kind_network(running.id(), "IPAddress").await?;
        Ok(Container {
            url_from_here: format!("http://127.0.0.1:{published}"),
            url_from_pods: format!("http://{address}:{port}"),
            _running: running,
        })
    }
}
