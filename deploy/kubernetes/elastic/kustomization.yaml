# Workers that share a store in PostgreSQL, and scale with their load. See docs/reference/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: snipgate
resources:
  - workers.yaml
  - autoscaler.yaml
  - network-policies.yaml
components:
  - ../common
