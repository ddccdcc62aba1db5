apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: manyrun
spec:
  replicas: 1 # A second would have experiments of its own.
  serviceName: manyrun
  selector:
    matchLabels:
      app.kubernetes.io/name: manyrun
  template:
    metadata:
      labels:
        app.kubernetes.io/name: manyrun
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: manyrun
          image: manyrun
          args:
            - serve
            - --listen=0.0.0.0:50051
            - --web-listen=0.0.0.0:8080
            - --web-host=manyrun # Add the name that an ingress gives the page.
            - --plaintext
          envFrom:
            - secretRef: {name: manyrun}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: web, containerPort: 8080}
          resources:
            # The server runs a thread for each core of its limit.
            limits: {cpu: "4", memory: 8Gi}
          startupProbe:
            grpc: {port: 50051}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            grpc: {port: 50051}
            timeoutSeconds: 5
          livenessProbe:
            grpc: {port: 50051}
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
