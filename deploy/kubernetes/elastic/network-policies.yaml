# Workers pass a session's requests on to the one that has it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: snipgate-worker
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: snipgate-worker}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {snipgate-client: "true"}
        - podSelector:
            matchLabels: {app.kubernetes.io/name: snipgate-worker}
      ports:
        - {port: 8470}
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: snipgate-worker}
      ports:
        - {port: 8470}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: snipgate-store
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [snipgate-worker, snipgate-import]}
  policyTypes: [Egress]
  egress:
    # A database in the cluster, or at a private address. The manual's patch replaces this rule.
    - to:
        - namespaceSelector: {}
        - ipBlock: {cidr: 10.0.0.0/8}
        - ipBlock: {cidr: 172.16.0.0/12}
        - ipBlock: {cidr: 192.168.0.0/16}
      ports:
        - {port: 5432}
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
      ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
