# What strict and elastic share. It is not applied alone.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - ../../worker
  - namespace.yaml
  - deny-all.yaml
  - disruption-budget.yaml
patches:
  - target: {kind: StatefulSet|Deployment, name: snipgate}
    path: worker-pod.yaml
