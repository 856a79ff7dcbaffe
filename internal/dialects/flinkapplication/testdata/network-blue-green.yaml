---
apiVersion: v1
kind: Service
metadata:
  annotations:
    sluice/owner: FlinkApplication/shop
  labels:
    flink-app: shop
    flink-app-hash: e359000d
    sluice/application: d091d015028e8a6a
    sluice/cluster: e359000d
    sluice/colour: green
    sluice/incarnation: "1"
    sluice/revision: e359000d
    sluice/role: service
    sluice/uid: uid-1
  name: shop-e359000d
  namespace: prod
  ownerReferences:
  - apiVersion: flink.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkApplication
    name: shop
    uid: uid-1
spec:
  ports:
  - name: rpc
    port: 6123
    targetPort: 0
  - name: blob
    port: 6125
    targetPort: 0
  - name: query
    port: 6124
    targetPort: 0
  - name: ui
    port: 8081
    targetPort: 0
  - name: metrics
    port: 50101
    targetPort: 0
  publishNotReadyAddresses: true
  selector:
    flink-app: shop
    flink-application-version: green
    flink-deployment-type: jobmanager
    pod-deployment-selector: 8eb03055
status:
  loadBalancer: {}
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    sluice/owner: FlinkApplication/shop
  labels:
    flink-app: shop
    sluice/application: d091d015028e8a6a
    sluice/cluster: e359000d
    sluice/colour: green
    sluice/incarnation: "1"
    sluice/role: route
    sluice/uid: uid-1
  name: shop-green
  namespace: prod
  ownerReferences:
  - apiVersion: flink.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkApplication
    name: shop
    uid: uid-1
spec:
  ports:
  - name: rpc
    port: 6123
    targetPort: 0
  - name: blob
    port: 6125
    targetPort: 0
  - name: query
    port: 6124
    targetPort: 0
  - name: ui
    port: 8081
    targetPort: 0
  - name: metrics
    port: 50101
    targetPort: 0
  selector:
    flink-app: shop
    flink-application-version: green
    flink-deployment-type: jobmanager
    pod-deployment-selector: 8eb03055
status:
  loadBalancer: {}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    sluice/applied: '{"name":"shop-green","labels":{"flink-app":"shop","team":"a"},"host":"shop-green.example.com","service":"shop-green","port":8081}'
    sluice/owner: FlinkApplication/shop
  labels:
    flink-app: shop
    sluice/application: d091d015028e8a6a
    sluice/colour: green
    sluice/role: route
    sluice/uid: uid-1
    team: a
  name: shop-green
  namespace: prod
  ownerReferences:
  - apiVersion: flink.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkApplication
    name: shop
    uid: uid-1
spec:
  rules:
  - host: shop-green.example.com
    http:
      paths:
      - backend:
          service:
            name: shop-green
            port:
              number: 8081
        pathType: ImplementationSpecific
status:
  loadBalancer: {}
