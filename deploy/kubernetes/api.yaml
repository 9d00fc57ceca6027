apiVersion: apps/v1
kind: Deployment
metadata: {name: holdfast-api}
spec:
  replicas: 2
  strategy: {rollingUpdate: {maxUnavailable: 0}}
  selector: {matchLabels: {app.kubernetes.io/component: api}}
  template:
    metadata:
      labels: {app.kubernetes.io/component: api}
    spec:
      containers:
        - name: holdfast
          image: holdfast
          env:
            - {name: HOLDFAST_ROLES, value: "api,analytics"}
            - name: HOLDFAST_DATABASE
              valueFrom: {secretKeyRef: {name: holdfast, key: database}}
            - name: HOLDFAST_ADMIN_TOKEN
              valueFrom: {secretKeyRef: {name: holdfast, key: admin-token}}
          # Requests go on arriving until every proxy has seen the pod leave.
          lifecycle: {preStop: {sleep: {seconds: 5}}}
---
apiVersion: v1
kind: Service
metadata: {name: holdfast-api}
spec:
  selector: {app.kubernetes.io/component: api}
  ports: [{name: http, port: 8080}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: holdfast-api}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/component: api}}
