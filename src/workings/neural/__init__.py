"""PyTorch models behind the families' interfaces. They are the extra `neural`."""

from importlib.util import find_spec

from workings.core.errors import UsageError

if not (find_spec("torch") and find_spec("transformers")):
    raise UsageError("neural models need PyTorch and transformers", "Install them: pip install 'workings[neural]'")
