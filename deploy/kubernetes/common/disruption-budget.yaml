apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: snipgate-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: snipgate-worker}
