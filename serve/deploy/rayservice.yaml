# For KubeRay. Not run on Kubernetes by this project's tests, which check its Serve config only.
# Push the image of ./Dockerfile where the cluster can pull it, and make the key:
#   kubectl create secret generic zoomqa --from-literal=ZOOMQA_API_KEY=...
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: zoomqa
spec:
  serveConfigV2: |
    http_options: {host: 0.0.0.0, port: 8000}
    applications:
      - name: zoomqa
        route_prefix: /
        import_path: zoomqa_serve.app:build
        args:
          max_requests: 256
          retrieval: {cpus: 0.5, max_replicas: 4}
          selection: {cpus: 2, threads: 2, max_replicas: 4}
          generation: {cpus: 4, threads: 4, min_replicas: 2, max_replicas: 6}
          bulk: {cpus: 1, max_replicas: 4}
          extraction: {cpus: 1, max_replicas: 2}
  rayClusterConfig:
    rayVersion: "2.61.0"
    enableInTreeAutoscaling: true
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}
      template:
        spec:
          containers:
            - name: ray-head
              image: zoomqa:latest
              envFrom: [{secretRef: {name: zoomqa}}]
              env: &env
                - {name: RAY_USAGE_STATS_ENABLED, value: "0"}
                - {name: RAY_worker_niceness, value: "0"}
                - {name: RAY_SERVE_HTTP_PROXY_CALLBACK_IMPORT_PATH, value: zoomqa_serve.proxy.middleware}
              ports:
                - {name: gcs-server, containerPort: 6379}
                - {name: dashboard, containerPort: 8265}
                - {name: serve, containerPort: 8000}
              resources:
                limits: {cpu: 2, memory: 4Gi}
    workerGroupSpecs:
      - groupName: workers
        minReplicas: 2
        maxReplicas: 8
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: ray-worker
                image: zoomqa:latest
                envFrom: [{secretRef: {name: zoomqa}}]
                env: *env
                resources:
                  limits: {cpu: 6, memory: 12Gi}
