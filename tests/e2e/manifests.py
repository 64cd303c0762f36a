"""Small manifests that several tests share."""
import yaml

WEB = """\
# The web tier.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1 # raised in production
  template:
    spec:
      containers:
      - name: app
        image: app:1
"""

SCALE = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 3\n"
SCALED = WEB.replace("replicas: 1", "replicas: 3")


def resource(kind, name, api_version="v1", metadata=None, **fields):
    document = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **fields}
    return yaml.safe_dump(document, sort_keys=False)


def widget(name="w", metadata=None, **spec):
    """A kind without a schema."""
    return resource("Widget", name, "example.com/v1", metadata, spec=spec)
