# Push the image to your registry and name it below. Then:
#   kubectl create secret generic voicemd-registry --from-literal=url=URL \
#     --from-literal=token="$(openssl rand -hex 32)"
#   kubectl apply --filename registry/deploy/kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: voicemd-registry
spec:
  replicas: 2
  strategy:
    # A new pod has no copy yet, so while the remote is down the old ones must stay.
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {app: voicemd-registry}
  template:
    metadata:
      labels: {app: voicemd-registry}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pause container then reaps the helper processes that Git leaves behind.
      shareProcessNamespace: true
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: voicemd-registry}
      containers:
        - name: registry
          image: voicemd:0.1.0
          # A webhook would reach only one replica, so both poll, and often.
          args: [registry, --host=0.0.0.0, --poll=10, --mirror-dir=/var/lib/voicemd, "--repo=policy=$(POLICY_URL)"]
          env:
            - name: POLICY_URL
              valueFrom:
                secretKeyRef: {name: voicemd-registry, key: url}
            - name: VOICEMD_REGISTRY_TOKEN
              valueFrom:
                secretKeyRef: {name: voicemd-registry, key: token}
          ports:
            - {name: http, containerPort: 8770}
          startupProbe:
            tcpSocket: {port: http}
            periodSeconds: 2
            failureThreshold: 30
          readinessProbe:
            httpGet: {path: /health, port: http}
          # Not /health: a restart does not bring a remote back.
          livenessProbe:
            tcpSocket: {port: http}
          resources:
            requests: {cpu: 100m, memory: 200Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: mirrors, mountPath: /var/lib/voicemd}
      volumes:
        - name: mirrors
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: voicemd-registry
spec:
  selector: {app: voicemd-registry}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: voicemd-registry
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: voicemd-registry}
