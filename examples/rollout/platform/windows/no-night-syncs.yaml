apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: no-night-syncs
  annotations:
    # A team's own windows stay.
    patchset.dev/options: "lists: {/spec/syncWindows: append}"
spec:
  syncWindows:
  # Nobody is on call at night.
  - kind: deny
    schedule: "0 22 * * *"
    duration: 8h
    applications: ["*"]
