"""Times workings beside its peers, and prints the tables of docs/benchmarks.md: python benchmarks/run.py [JOB...]"""

import argparse
import multiprocessing
import os
from functools import partial

import classifier_jobs
import foreign_tokenizer_jobs
import grammar_jobs
import inputs
import lm_jobs
import neural_jobs
import scaling_jobs
import speller_jobs
import startup_jobs
import tokenizer_jobs
import treebank_jobs
import vector_jobs

JOBS = tokenizer_jobs.JOBS | foreign_tokenizer_jobs.JOBS | lm_jobs.JOBS | vector_jobs.JOBS
JOBS |= classifier_jobs.JOBS | speller_jobs.JOBS | treebank_jobs.JOBS | grammar_jobs.JOBS
JOBS |= startup_jobs.JOBS | scaling_jobs.JOBS | neural_jobs.JOBS


def apart(function):
    """A child starts with its parent's peak memory, so the parent does nothing large itself."""
    process = multiprocessing.Process(target=function)
    process.start()
    process.join()
    if process.exitcode:
        raise SystemExit(process.exitcode)


def print_report(name):
    print(JOBS[name].report(), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; all by default")
    names = parser.parse_args().jobs or JOBS
    if not os.environ.get("WORKINGS_SHARED") or set(names) - set(JOBS):
        parser.error("set WORKINGS_SHARED to the folder of corpora, and name only jobs that exist")
    apart(inputs.prepare)
    for name in names:
        apart(JOBS[name].setup)
        apart(partial(print_report, name))


if __name__ == "__main__":
    main()
