# The StatefulSet's own.
apiVersion: v1
kind: Service
metadata:
  name: snipgate-workers
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: snipgate-worker}
  ports:
    - {name: http, port: 8470, targetPort: http}
---
# nginx looks a name up once, as it starts. Each of these keeps its address, whether its worker is
# replaced or has never been started.
apiVersion: v1
kind: Service
metadata:
  name: snipgate-0
spec:
  selector: {statefulset.kubernetes.io/pod-name: snipgate-0}
  ports:
    - {name: http, port: 8470, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: snipgate-1
spec:
  selector: {statefulset.kubernetes.io/pod-name: snipgate-1}
  ports:
    - {name: http, port: 8470, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: snipgate-2
spec:
  selector: {statefulset.kubernetes.io/pod-name: snipgate-2}
  ports:
    - {name: http, port: 8470, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: snipgate-3
spec:
  selector: {statefulset.kubernetes.io/pod-name: snipgate-3}
  ports:
    - {name: http, port: 8470, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: snipgate-4
spec:
  selector: {statefulset.kubernetes.io/pod-name: snipgate-4}
  ports:
    - {name: http, port: 8470, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: snipgate-5
spec:
  selector: {statefulset.kubernetes.io/pod-name: snipgate-5}
  ports:
    - {name: http, port: 8470, targetPort: http}
