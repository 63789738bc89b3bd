"""Closing the one port that Serve opens on every interface."""

import ray
from ray._common.network_utils import build_address
from ray._common.tls_utils import add_port_to_grpc_server
from ray.serve._private import replica


def keep_replica_on_node_address() -> None:
    """Call it from a deployment's constructor, after which Serve binds the replica's gRPC port.

    Serve binds `[::]:0`, and has no setting for it. Other replicas only ever use the node's own
    address, which on a private Ray is loopback.
    """
    address = build_address(ray.util.get_node_ip_address(), 0)
    replica.add_port_to_grpc_server = lambda server, _: add_port_to_grpc_server(server, address)
