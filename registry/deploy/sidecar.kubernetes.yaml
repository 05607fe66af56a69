# kubectl create configmap voice --from-file=VOICE.md
# An update of the ConfigMap shows without a restart. It needs Kubernetes 1.29 or later.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agent
spec:
  selector:
    matchLabels: {app: agent}
  template:
    metadata:
      labels: {app: agent}
    spec:
      initContainers:
        # With this policy it starts before the agent, and stops after it.
        - name: voice
          restartPolicy: Always
          image: voicemd:0.1.0
          args: [serve, --start=/contracts, --no-global]
          # It listens on the pod's loopback only, which the kubelet's own HTTP probe cannot reach.
          startupProbe:
            exec:
              command: [curl, --fail, --silent, "http://127.0.0.1:8765/health"]
            periodSeconds: 1
            failureThreshold: 30
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 256Mi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: contracts, mountPath: /contracts, readOnly: true}
      containers:
        - name: agent
          image: your-agent
          env:
            - {name: VOICEMD_URL, value: "http://127.0.0.1:8765"}
      volumes:
        - name: contracts
          configMap: {name: voice}
