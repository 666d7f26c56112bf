apiVersion: apps/v1
kind: Deployment
metadata:
  name: kilnd-api
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      app: kilnd-api
  template:
    metadata:
      labels:
        app: kilnd-api
    spec:
      terminationGracePeriodSeconds: 45 # over preStop and drain_timeout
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
          args: [serve]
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
          lifecycle:
            preStop: # until the Service has stopped sending requests here
              exec:
                command: [sleep, "10"]
          env:
            - { name: KILND_ROLE, value: api }
            - { name: KILND_SIGNING_KEY, value: /etc/kilnd/kilnd.key }
            - { name: KILND_JOBS, value: "4" } # here, builds that are sealed at once
            - { name: KILND_DATABASE_CONNECTIONS, value: "8" } # see scaling.yaml
            - { name: KILND_DRAIN_TIMEOUT, value: 25s }
          resources:
            requests: { cpu: 500m, memory: 512Mi, ephemeral-storage: 10Gi }
            limits: { memory: 1Gi }
          volumeMounts:
            - { name: data, mountPath: /var/lib/kilnd }
            - { name: tmp, mountPath: /tmp }
            - { name: key, mountPath: /etc/kilnd, readOnly: true }
      volumes:
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
        - name: key
          secret:
            secretName: kilnd-key
            defaultMode: 288 # 0440
---
apiVersion: v1
kind: Service
metadata:
  name: kilnd
spec:
  selector:
    app: kilnd-api
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kilnd-api
spec:
  minAvailable: 1
  selector:
    matchLabels:
      app: kilnd-api
