apiVersion: apps/v1
kind: StatefulSet
metadata: {name: holdfast-esl}
spec:
  # Each replica needs a Service below, and a place in the dialplan.
  replicas: 2
  serviceName: holdfast-esl
  podManagementPolicy: Parallel
  selector: {matchLabels: {app.kubernetes.io/component: esl}}
  template:
    metadata:
      labels: {app.kubernetes.io/component: esl}
    spec:
      containers:
        - name: holdfast
          image: holdfast
          env:
            - {name: HOLDFAST_ROLES, value: esl}
            - name: HOLDFAST_ESL_ALLOW
              valueFrom: {configMapKeyRef: {name: holdfast, key: SWITCH_RANGE}}
          ports:
            - {name: esl, containerPort: 8084}
---
apiVersion: v1
kind: Service
metadata: {name: holdfast-esl}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: esl}
  ports: [{name: http, port: 8080}]
---
# The dialplan lists these Services, not the pods. A Service keeps its address,
# and refuses at once while its pod is down. A dead pod's address may just be silent.
apiVersion: v1
kind: Service
metadata: {name: holdfast-esl-0}
spec:
  selector: {statefulset.kubernetes.io/pod-name: holdfast-esl-0}
  ports: [{name: esl, port: 8084}]
---
apiVersion: v1
kind: Service
metadata: {name: holdfast-esl-1}
spec:
  selector: {statefulset.kubernetes.io/pod-name: holdfast-esl-1}
  ports: [{name: esl, port: 8084}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: holdfast-esl}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/component: esl}}
