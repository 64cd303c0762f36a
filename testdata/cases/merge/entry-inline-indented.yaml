about: an inline patch may be indented as a whole
basis: design
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 1}
patches:
- patch: |2
        apiVersion: example.com/v1
        kind: Widget
        metadata: {name: web}
        spec: {size: 2}
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 2}
