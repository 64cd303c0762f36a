"""The checks against ../shared use the fixtures of the project's own tests."""
import importlib.util
import pathlib
import sys

E2E = pathlib.Path(__file__).resolve().parents[2] / "tests/e2e"
sys.path.insert(0, str(E2E))
_spec = importlib.util.spec_from_file_location("e2e_conftest", E2E / "conftest.py")
_fixtures = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(_fixtures)
globals().update({name: value for name, value in vars(_fixtures).items() if not name.startswith("_")})
