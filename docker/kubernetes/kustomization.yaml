# kubectl apply -k docker/kubernetes, after making the two secrets that docs/operations.md names.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - api.yaml
  - worker.yaml
  - scaling.yaml # needs KEDA
images:
  - name: kilnd
    newName: registry.example/kilnd
configMapGenerator:
  - name: kilnd
    literals:
      - KILND_BLOBS=s3://your-bucket/kilnd
      - KILND_S3_REGION=us-east-1
