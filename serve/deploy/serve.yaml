# For `serve run serve.yaml` and `serve deploy serve.yaml`. The cluster's environment must hold
# ZOOMQA_API_KEY, or `args` must have `allow_anonymous: true`. docs/serving.md lists the settings.
proxy_location: EveryNode

http_options:
  host: 127.0.0.1  # Serve's own default is 0.0.0.0. Change it once a key is set.
  port: 8000

applications:
  - name: zoomqa
    route_prefix: /
    import_path: zoomqa_serve.app:build
    args:
      # model: /models/my-selector
      # index: https://opensearch.example.com:9200/manuals
      max_requests: 64
      retrieval: {cpus: 0.1, max_replicas: 2}
      selection: {cpus: 0.2, max_replicas: 2}
      generation: {cpus: 0.7, max_replicas: 1}  # Each replica takes 4 GB.
