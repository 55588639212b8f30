# kubectl apply -f deploy/kubernetes.yaml
# Push the image to your registry and name it below first.
apiVersion: v1
kind: Service
metadata:
  name: forewarn
  labels:
    app.kubernetes.io/name: forewarn
spec:
  selector:
    app.kubernetes.io/name: forewarn
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: forewarn
  labels:
    app.kubernetes.io/name: forewarn
spec:
  # One server owns one database. For another plant, apply this file in another namespace.
  replicas: 1
  serviceName: forewarn
  selector:
    matchLabels:
      app.kubernetes.io/name: forewarn
  template:
    metadata:
      labels:
        app.kubernetes.io/name: forewarn
    spec:
      automountServiceAccountToken: false
      # Service links would fill the FOREWARN_* variables' namespace, which configures the server.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise every start would make the key and the token readable by the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: forewarn
          image: forewarn:0.2.0
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            # Add the names that stations outside the cluster use before the first start.
            - name: FOREWARN_TLS_NAMES
              value: forewarn,forewarn.$(NAMESPACE),forewarn.$(NAMESPACE).svc,forewarn.$(NAMESPACE).svc.cluster.local
            # The kubelet's gRPC probes cannot use TLS. This port serves nothing but health.
            - name: FOREWARN_HEALTH_LISTEN
              value: 0.0.0.0:50052
            # This port has neither TLS nor tokens, so the Service leaves it out.
            - name: FOREWARN_METRICS_LISTEN
              value: 0.0.0.0:9464
            - name: FOREWARN_THREADS
              valueFrom:
                resourceFieldRef:
                  resource: limits.cpu
            - name: FOREWARN_LOG_JSON
              value: "1"
          ports:
            - name: grpc
              containerPort: 50051
            - name: health
              containerPort: 50052
            - name: metrics
              containerPort: 9464
          startupProbe:
            grpc:
              port: 50052
              service: liveness
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            grpc:
              port: 50052
            timeoutSeconds: 5
          livenessProbe:
            grpc:
              port: 50052
              service: liveness
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: "1"
              memory: 1Gi
            limits:
              cpu: "2"
              memory: 4Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
            - name: scratch
              mountPath: /tmp
      volumes:
        - name: scratch
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        # SQLite needs a block device; network file systems break its locking.
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 20Gi
