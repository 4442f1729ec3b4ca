apiVersion: apps/v1
kind: Deployment
metadata:
  name: headrace-trigger
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/component: trigger
  template:
    metadata:
      labels:
        app.kubernetes.io/component: trigger
    spec:
      # Time for the requests under way to finish.
      terminationGracePeriodSeconds: 90
      automountServiceAccountToken: false
      # Services would otherwise add HEADRACE_ and PULSAR_ variables of their own.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/component: trigger
      containers:
        - name: trigger
          image: headrace
          args: [trigger]
          envFrom:
            - configMapRef:
                name: headrace
            - secretRef:
                name: headrace
          ports:
            - name: http
              containerPort: 8080
          # The port opens once the migrations have run.
          startupProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          # Keeps serving until the Service has stopped sending requests here.
          lifecycle:
            preStop:
              exec:
                command: [sleep, '5']
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: pulsar-ca, mountPath: /etc/headrace/pulsar, readOnly: true }
      volumes:
        - name: tmp
          emptyDir: { sizeLimit: 64Mi }
        - name: pulsar-ca
          configMap: { name: headrace-pulsar-ca, optional: true }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: headrace-trigger
spec:
  maxUnavailable: 1
  # An outage of the database makes every pod unready, and must not block the draining of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/component: trigger
---
apiVersion: v1
kind: Service
metadata:
  name: headrace
spec:
  selector:
    app.kubernetes.io/component: trigger
  ports:
    - name: http
      port: 80
      targetPort: http
