# The Pod is in ../common/worker-pod.yaml.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: snipgate
spec:
  # As many as the router's strict.conf lists. Each needs a Service in worker-services.yaml.
  replicas: 2
  serviceName: snipgate-workers
  podManagementPolicy: Parallel
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
