# Copies the SQLite store on the volume CLAIM into elastic's database. See docs/reference/deploying.md.
# One volume at a time, since no node may be able to mount them all.
apiVersion: batch/v1
kind: Job
metadata:
  name: import-CLAIM
  labels: {app.kubernetes.io/name: snipgate-import}
spec:
  backoffLimit: 2
  template:
    metadata:
      labels: {app.kubernetes.io/name: snipgate-import}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: import
          image: localhost/snipgate-worker
          imagePullPolicy: IfNotPresent
          args: [import-store, /var/lib/snipgate]
          env:
            - name: SNIPGATE_STORE
              valueFrom:
                secretKeyRef: {name: snipgate-store, key: url}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: state, mountPath: /var/lib/snipgate}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: state
          persistentVolumeClaim: {claimName: CLAIM}
        # For SQLite's temporary files.
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 1Gi}
