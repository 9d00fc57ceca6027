# The ESL port has no password: whoever connects can pose as a switch.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: holdfast-esl}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: esl}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - ipBlock: {cidr: SWITCH_RANGE}
        # For doctor. The node itself still turns these pods away.
        - podSelector: {matchLabels: {app.kubernetes.io/component: api}}
      ports: [{port: 8084}]
    # Health and metrics, from inside the cluster.
    - from: [{namespaceSelector: {}}]
      ports: [{port: 8080}]
