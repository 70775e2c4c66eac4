# A fixed number of workers, and callers that never move. See docs/reference/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../elastic
patches:
  - patch: |
      $patch: delete
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: snipgate}
  # As many as the router's strict.conf lists.
  - target: {kind: StatefulSet, name: snipgate}
    patch: |
      - {op: add, path: /spec/replicas, value: 2}
  - target: {kind: Deployment, name: snipgate-router}
    patch: |
      - {op: test, path: /spec/template/spec/volumes/1/configMap/items/1/key, value: elastic.conf}
      - {op: replace, path: /spec/template/spec/volumes/1/configMap/items/1/key, value: strict.conf}
