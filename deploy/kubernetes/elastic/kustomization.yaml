# Workers that scale with their load, behind the router. See docs/reference/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: snipgate
resources:
  - ../../router
  - ../../worker
  - namespace.yaml
  - workers.yaml
  - worker-services.yaml
  - autoscaler.yaml
  - router.yaml
  - network-policies.yaml
