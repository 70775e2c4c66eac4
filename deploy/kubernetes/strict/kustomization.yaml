# A fixed number of workers with a store each, and callers that never move. See docs/reference/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: snipgate
resources:
  - ../../router
  - workers.yaml
  - worker-services.yaml
  - router.yaml
  - network-policies.yaml
components:
  - ../common
