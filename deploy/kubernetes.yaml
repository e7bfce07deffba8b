# Two replicas of `ksift serve` behind an ingress. Untested: it has not been applied to a cluster.
#
#   kubectl create secret generic ksift \
#     --from-literal=KSIFT_SECRET="$(openssl rand -hex 32)" \
#     --from-literal=KSIFT_OIDC_CLIENT_SECRET=...
apiVersion: v1
kind: ConfigMap
metadata:
  name: ksift
data:
  ksift.toml: |
    url = "https://tools.example.org/ksift"
    proxies = ["10.0.0.0/8"]
    rbac_file = "rbac.yaml"
    data_policy_file = "masks.yaml"

    [login.oidc]
    issuer = "https://login.example.org"
    client_id = "ksift"
    roles_claim = "groups"

    [clusters.production.properties]
    bootstrap.servers = "kafka:9092"
  rbac.yaml: |
    admin_roles: [platform]
    policies:
      - resource: [cluster, "*", topic, "orders*"]
        effect: Allow
        actions: [TOPIC_INSPECT]
        roles: [platform, support]
  masks.yaml: |
    policies:
      - name: card numbers
        category: PCI
        resources: [[cluster, "*", topic, "orders*", value]]
        redaction: ShowLast4
        type: non-scalar
        fields: [pan]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ksift
spec:
  replicas: 2
  selector:
    matchLabels: {app: ksift}
  template:
    metadata:
      labels: {app: ksift}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: ksift
          image: ksift # built from the Dockerfile, and pushed to your registry
          args: [serve, --config, /etc/ksift/ksift.toml]
          envFrom:
            - secretRef: {name: ksift}
          ports:
            - {name: http, containerPort: 3000}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          lifecycle:
            # Lets the ingress hear that the pod is going before it stops taking work.
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/ksift, readOnly: true}
            - {name: spool, mountPath: /tmp}
      volumes:
        - name: settings
          configMap: {name: ksift}
        # Only imports and some exports need it.
        - name: spool
          emptyDir: {sizeLimit: 8Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: ksift
spec:
  selector: {app: ksift}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: ksift
  # These are ingress-nginx's. Any ingress needs affinity, WebSockets and no buffering.
  annotations:
    nginx.ingress.kubernetes.io/affinity: cookie
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-body-size: 100m
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
spec:
  tls:
    - hosts: [tools.example.org]
      secretName: tools-example-org
  rules:
    - host: tools.example.org
      http:
        paths:
          - path: /ksift
            pathType: Prefix
            backend:
              service: {name: ksift, port: {name: http}}
