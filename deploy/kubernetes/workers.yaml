apiVersion: apps/v1
kind: Deployment
metadata: {name: holdfast-worker}
spec:
  # For each tenant one is active, and the other stands by.
  replicas: 2
  strategy: {rollingUpdate: {maxUnavailable: 0}}
  selector: {matchLabels: {app.kubernetes.io/component: worker}}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker}
    spec:
      containers:
        - name: holdfast
          image: holdfast
          env:
            - {name: HOLDFAST_ROLES, value: worker}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: holdfast-worker}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/component: worker}}
