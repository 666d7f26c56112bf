apiVersion: apps/v1
kind: Deployment
metadata:
  name: kilnd-worker
spec:
  # No replicas: scaling.yaml sets them.
  selector:
    matchLabels:
      app: kilnd-worker
  template:
    metadata:
      labels:
        app: kilnd-worker
    spec:
      terminationGracePeriodSeconds: 630 # over drain_timeout
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 864
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: kilnd
          image: kilnd
          args: [worker]
          envFrom:
            - configMapRef:
                name: kilnd
            - secretRef:
                name: kilnd
          ports:
            - name: http
              containerPort: 8640
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 300 # an upgrade of the schema may take minutes
          livenessProbe: # asks neither server, so that their outage restarts nothing
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          env:
            # kilnd sees the container's limits under cgroup v2, but never its requests.
            - { name: KILND_JOBS, value: "2" }
            - { name: KILND_THREADS, value: "4" }
            - { name: KILND_TASK_MEMORY, value: 2G }
            - { name: KILND_DRAIN_TIMEOUT, value: 600s }
          resources:
            requests: { cpu: "4", memory: 5Gi, ephemeral-storage: 30Gi }
            limits: { memory: 9Gi } # jobs + 2 tasks, and kilnd
          volumeMounts:
            - { name: data, mountPath: /var/lib/kilnd }
      volumes:
        - { name: data, emptyDir: {} }
