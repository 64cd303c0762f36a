# For every ApplicationSet in the organisation, unless it says otherwise.
apiVersion: argoproj.io/*
kind: ApplicationSet
metadata:
  name: "*"
  annotations:
    patchset.dev/options: "overwrite: false"
spec:
  syncPolicy:
    preserveResourcesOnDeletion: true
