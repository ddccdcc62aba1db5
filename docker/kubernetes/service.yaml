# Inside the cluster only. From outside, use `kubectl port-forward`, or an ingress that has TLS.
apiVersion: v1
kind: Service
metadata:
  name: manyrun
spec:
  selector:
    app.kubernetes.io/name: manyrun
  ports:
    - name: grpc
      port: 50051
      appProtocol: kubernetes.io/h2c
    - name: web
      port: 8080
      appProtocol: http
