apiVersion: apps/v1
kind: Deployment
metadata:
  name: snipgate-router
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: snipgate-router}
  template:
    metadata:
      labels: {app.kubernetes.io/name: snipgate-router}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 150
      securityContext:
        runAsNonRoot: true
        runAsUser: 10002
        runAsGroup: 10002
        seccompProfile: {type: RuntimeDefault}
        # A node that dies closes no connection. These find that out in a minute.
        sysctls:
          - {name: net.ipv4.tcp_keepalive_time, value: "30"}
          - {name: net.ipv4.tcp_keepalive_intvl, value: "10"}
          - {name: net.ipv4.tcp_keepalive_probes, value: "3"}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: snipgate-router}
      containers:
        - name: router
          image: localhost/snipgate-router
          imagePullPolicy: IfNotPresent
          ports:
            - {name: http, containerPort: 8080}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 512Mi}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          # Not the workers' /readyz: without workers, the router still has to say so.
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          # New connections keep coming until every node has heard that this Pod is going.
          lifecycle:
            preStop:
              sleep: {seconds: 10}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            - {name: settings, mountPath: /etc/router, readOnly: true}
      volumes:
        # Holds the bodies of requests.
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 256Mi}
        - name: settings
          configMap:
            name: snipgate-router
            items:
              - {key: nginx.conf, path: nginx.conf}
              - {key: strict.conf, path: workers.conf}
---
apiVersion: v1
kind: Service
metadata:
  name: snipgate
spec:
  selector: {app.kubernetes.io/name: snipgate-router}
  ports:
    - {name: http, port: 8470, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: snipgate-router
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: snipgate-router}
