apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: snipgate
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: snipgate}
  minReplicas: 2
  # Each takes up to five of the database's connections.
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  # Slow, because the sessions on a worker that stops lose their variables.
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 3600
      policies:
        - {type: Pods, value: 1, periodSeconds: 1800}
