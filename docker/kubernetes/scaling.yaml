# As many workers as the queue has work for, by KEDA.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: kilnd-worker
spec:
  scaleTargetRef:
    name: kilnd-worker
  minReplicaCount: 1
  maxReplicaCount: 10 # each holds up to 5 of PostgreSQL's max_connections, which is 100 by default
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: 300
  triggers:
    - type: postgresql
      metadata:
        connectionFromEnv: KILND_DATABASE
        query: >-
          SELECT (SELECT count(*) FROM tasks WHERE status = 'ready')
          + (SELECT count(*) FROM tasks WHERE status = 'running')
        targetQueryValue: "2" # a worker's jobs
