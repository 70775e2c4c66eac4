# Lets the workers, and so the broker, reach public HTTPS servers. See docs/reference/deploying.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - network-policy.yaml
