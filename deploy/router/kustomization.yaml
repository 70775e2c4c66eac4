apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: snipgate-router
    files: [nginx.conf, strict.conf]
