---
apiVersion: v1
kind: Service
metadata:
  annotations:
    sluice/owner: FlinkApplication/shop
  labels:
    flink-app: shop
    flink-app-hash: 3015b1dc
    sluice/application: d091d015028e8a6a
    sluice/cluster: 3015b1dc
    sluice/incarnation: "1"
    sluice/revision: 3015b1dc
    sluice/role: service
    sluice/uid: uid-1
  name: shop-3015b1dc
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
    port: 8082
    targetPort: 0
  - name: metrics
    port: 50101
    targetPort: 0
  publishNotReadyAddresses: true
  selector:
    flink-app: shop
    flink-deployment-type: jobmanager
    pod-deployment-selector: 5c3e6c34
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
    sluice/cluster: 3015b1dc
    sluice/incarnation: "1"
    sluice/role: route
    sluice/uid: uid-1
  name: shop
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
    port: 8082
    targetPort: 0
  - name: metrics
    port: 50101
    targetPort: 0
  selector:
    flink-app: shop
    flink-deployment-type: jobmanager
    pod-deployment-selector: 5c3e6c34
status:
  loadBalancer: {}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    sluice/applied: '{"name":"shop","labels":{"flink-app":"shop","team":"a"},"host":"shop.example.com","service":"shop","port":8082}'
    sluice/owner: FlinkApplication/shop
  labels:
    flink-app: shop
    sluice/application: d091d015028e8a6a
    sluice/role: route
    sluice/uid: uid-1
    team: a
  name: shop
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
  - host: shop.example.com
    http:
      paths:
      - backend:
          service:
            name: shop
            port:
              number: 8082
        pathType: ImplementationSpecific
status:
  loadBalancer: {}
