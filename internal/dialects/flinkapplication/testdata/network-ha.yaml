---
apiVersion: v1
kind: Service
metadata:
  annotations:
    sluice/owner: FlinkApplication/shop
  labels:
    flink-app: shop
    flink-app-hash: 2da6def9
    sluice/application: d091d015028e8a6a
    sluice/cluster: 2da6def9
    sluice/incarnation: "1"
    sluice/revision: 2da6def9
    sluice/role: service
    sluice/uid: uid-1
  name: shop-2da6def9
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
    flink-deployment-type: jobmanager
    pod-deployment-selector: 1940d1fe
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
    sluice/cluster: 2da6def9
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
    port: 8081
    targetPort: 0
  - name: metrics
    port: 50101
    targetPort: 0
  selector:
    flink-app: shop
    flink-deployment-type: jobmanager
    pod-deployment-selector: 1940d1fe
status:
  loadBalancer: {}
