# As many workers as the queue has work for, by KEDA.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: kilnd-worker
spec:
  scaleTargetRef:
    name: kilnd-worker
  minReplicaCount: 1
  # PostgreSQL takes 100 connections by default. In an upgrade there are 13 workers with up to 5
  # each, and 3 API nodes with up to 9.
  maxReplicaCount: 10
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
