# Only the router, since a caller that could choose its worker would have a budget on each.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: snipgate-worker
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: snipgate-worker}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: snipgate-router}
      ports:
        - {port: 8470}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: snipgate-router
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: snipgate-router}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {snipgate-client: "true"}
      ports:
        - {port: 8080}
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: snipgate-worker}
      ports:
        - {port: 8470}
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
      ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
