# The rest of the Pod is in ../common/worker-pod.yaml.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: snipgate
spec:
  # No `replicas`: applying this again would undo the autoscaler's choice.
  template:
    spec:
      containers:
        - name: worker
          env:
            - name: SNIPGATE_STORE
              valueFrom:
                secretKeyRef: {name: snipgate-store, key: url}
            # The default is the Pod's name, which the other workers cannot look up.
            - name: SNIPGATE_ADVERTISE
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          # New connections keep coming until every node has heard that this Pod is going.
          lifecycle:
            preStop:
              sleep: {seconds: 10}
      volumes:
        # Holds only a lock file.
        - name: state
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: snipgate
spec:
  selector: {app.kubernetes.io/name: snipgate-worker}
  ports:
    - {name: http, port: 8470, targetPort: http}
