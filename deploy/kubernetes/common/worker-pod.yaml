# The worker's Pod, as a patch of strict's StatefulSet or elastic's Deployment. Each adds the
# volume `state`.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: snipgate
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: snipgate-worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: snipgate-worker}
    spec:
      automountServiceAccountToken: false
      # The Services would become SNIPGATE_* variables, which is where the worker finds settings.
      enableServiceLinks: false
      # Above drain_seconds and any pause before it.
      terminationGracePeriodSeconds: 150
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: snipgate-worker}
      containers:
        - name: worker
          image: localhost/snipgate-worker
          imagePullPolicy: IfNotPresent
          args: [serve, --config, /etc/snipgate/serve.toml]
          ports:
            - {name: http, containerPort: 8470}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # Memory is for two runs at the largest profile's limit, four sessions, their
          # interpreters and the buffers. A limit on CPU would only turn runs into timeouts.
          resources:
            requests: {cpu: "2", memory: 3Gi}
            limits: {memory: 18Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          # Patient, because a worker that is not ready gets no requests.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            - {name: state, mountPath: /var/lib/snipgate}
            - {name: scratch, mountPath: /tmp}
            - {name: settings, mountPath: /etc/snipgate, readOnly: true}
            - {name: tokens, mountPath: /run/tokens, readOnly: true}
      volumes:
        # In memory, where the size is a cap. On disk, going over it would evict the worker.
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 1Gi}
        - name: settings
          configMap: {name: snipgate-worker}
        - name: tokens
          secret: {secretName: snipgate-tokens, defaultMode: 0440}
