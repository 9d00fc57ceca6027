# Redis, PostgreSQL, Kafka and the switches run elsewhere. See docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: holdfast
resources: [namespace.yaml, nodes.yaml, workers.yaml, api.yaml, network.yaml]

# No image is published: build the Dockerfile, and push it to your registry.
images:
  - {name: holdfast, newName: registry.example.com/holdfast, newTag: "1"}

configMapGenerator:
  - name: holdfast
    literals:
      # The switches' addresses, as a pod sees them. They go into the network policy too.
      - SWITCH_RANGE=192.0.2.0/24
      # Leave it empty for no Kafka.
      - HOLDFAST_KAFKA=

replacements:
  - source: {kind: ConfigMap, name: holdfast, fieldPath: data.SWITCH_RANGE}
    targets:
      - select: {kind: NetworkPolicy, name: holdfast-esl}
        fieldPaths: [spec.ingress.0.from.0.ipBlock.cidr]

patches:
  - {path: pod.yaml, target: {kind: "Deployment|StatefulSet"}}
