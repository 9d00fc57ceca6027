# What the pods of every role share. It is a patch, so this kind and name are ignored.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  # A standby has loaded the store by then, and can take over from the next pod to go.
  minReadySeconds: 10
  template:
    metadata:
      labels: {app.kubernetes.io/name: holdfast}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      automountServiceAccountToken: false
      # Service links would add variables that start with HOLDFAST_.
      enableServiceLinks: false
      # Above HOLDFAST_DRAIN (20 s) and the 3 s for the last reports.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/name: holdfast}}
          matchLabelKeys: [app.kubernetes.io/component]
      containers:
        - name: holdfast
          args: [serve]
          envFrom:
            - configMapRef: {name: holdfast}
          env:
            - name: HOLDFAST_REDIS
              valueFrom: {secretKeyRef: {name: holdfast, key: redis}}
            - name: HOLDFAST_SWITCH
              valueFrom: {secretKeyRef: {name: holdfast, key: switch}}
            - name: HOLDFAST_KAFKA_PASSWORD
              valueFrom: {secretKeyRef: {name: holdfast, key: kafka-password, optional: true}}
          ports:
            - {name: http, containerPort: 8080}
          # Liveness does not depend on Redis, so an outage restarts nothing.
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 5, timeoutSeconds: 3, failureThreshold: 4}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 2}
          # No CPU limit: a throttled process can miss its heartbeats and its lease.
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/holdfast}
      volumes:
        - {name: data, emptyDir: {}}
