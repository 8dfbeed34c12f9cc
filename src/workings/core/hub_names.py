"""Names on the Hugging Face Hub: `hf:owner/name`, with a revision or a subfolder."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from workings.core.errors import UsageError

# A revision ends at a slash, but for those of pull requests and conversions, as in the Hub's own file system.
_NAME = re.compile(
    r"hf:(?P<repository>[^/@]+(?:/[^/@]+)?)"
    r"(?:@(?P<revision>refs/(?:pr|convert)/[^/@]+|[^/@]+))?"
    r"(?P<subfolder>(?:/[^/@]+)*)/?"
    r"(?(revision)|(?:@(?P<last_revision>[^@]+))?)"
)


class HubName(NamedTuple):
    """The parts are as `hf_hub_download` and `from_pretrained` take them."""

    repository: str
    revision: str | None
    subfolder: str

    @classmethod
    def of(cls, source: str) -> "HubName":
        """The revision may stand before the subfolder or after it.

        >>> HubName.of("hf:owner/name@refs/pr/1/tokenizer")
        HubName(repository='owner/name', revision='refs/pr/1', subfolder='tokenizer')
        """
        parts = _NAME.fullmatch(source)
        if not parts or ".." in re.split(r"[/\\]", unquote(source)):
            cure = "Write hf:owner/name, hf:owner/name@revision or hf:owner/name@revision/subfolder."
            raise UsageError(f"{source} is not a name on the Hub", cure)
        revision = parts["revision"] or parts["last_revision"]
        return cls(parts["repository"], revision and unquote(revision), parts["subfolder"].lstrip("/"))
