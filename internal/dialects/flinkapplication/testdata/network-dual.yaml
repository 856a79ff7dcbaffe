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
    pod-deployment-selector: 8eb03055
status:
  loadBalancer: {}
