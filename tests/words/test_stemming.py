import subprocess
import sys

from samples import prose

import workings as wk

WITHOUT_PYSTEMMER = """
import sys
sys.modules["Stemmer"] = None
import workings as wk
print(*map(wk.Words(stem="English", language="english").form, sys.stdin.read().split()))
"""


def test_stems_are_the_same_without_the_compiled_stemmer():
    words = ["running", "generously", "ponies", *" ".join(prose(20)).split()]
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_PYSTEMMER], input=" ".join(words), text=True)
    assert printed.split()[:3] == ["run", "generous", "poni"]
    assert printed.split() == list(map(wk.Words(stem="english").form, words))
