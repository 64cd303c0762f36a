apiVersion: apps/v1
kind: Deployment
metadata: {name: wbe, namespace: shop}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
---
apiVersion: apps/v1beta2
kind: Deployment
metadata: {name: web, namespace: shop}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
$patch: delete
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
