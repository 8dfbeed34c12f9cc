"""Times workings beside its peers. Each job replaces its entry in results.json, and the pages are made again."""

import argparse
import compileall
import multiprocessing
import os
import platform
import re
import subprocess
from dataclasses import replace
from datetime import date
from importlib.util import find_spec
from pathlib import Path

import classifier_jobs
import entity_jobs
import foreign_tokenizer_jobs
import grammar_jobs
import index_jobs
import inputs
import kenlm_jobs
import label_jobs
import lm_call_jobs
import lm_jobs
import neural_jobs
import scaling_jobs
import speller_jobs
import startup_jobs
import tables
import tokenizer_jobs
import treebank_jobs
import vector_jobs
from harness import THREADS, Race, race, versions_of

JOBS = tokenizer_jobs.JOBS | foreign_tokenizer_jobs.JOBS | lm_jobs.JOBS | kenlm_jobs.JOBS | vector_jobs.JOBS
JOBS |= classifier_jobs.JOBS | speller_jobs.JOBS | treebank_jobs.JOBS | grammar_jobs.JOBS
JOBS |= label_jobs.JOBS | entity_jobs.JOBS | startup_jobs.JOBS | scaling_jobs.JOBS | neural_jobs.JOBS
JOBS |= index_jobs.JOBS | lm_call_jobs.JOBS


def succeeds_apart(function, *arguments):
    """A child starts with its parent's peak memory, so the parent does nothing large itself."""
    process = multiprocessing.Process(target=function, args=arguments)
    process.start()
    process.join()
    return process.exitcode == 0


def processor_name():
    if platform.system() == "Darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text("utf-8"))
    return named[1] if named else platform.machine()


def circumstances():
    commit = subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], cwd=tables.ROOT, text=True)
    return {
        "date": date.today().isoformat(),
        "commit": commit.strip(),
        "processor": processor_name(),
        "python": platform.python_version(),
    }


def record(name, repeats):
    job = JOBS[name]
    entry = {"title": job.title, "data": job.data, **circumstances()}
    if isinstance(job, Race):
        entry["repeats"] = repeats or job.repeats
        entry["sides"] = race(job.sides, entry["repeats"])
    else:
        entry |= {"threads": THREADS, "versions": versions_of(job.packages), **job.function()}
    print(tables.job_section(name, entry), end="\n\n", flush=True)
    results = tables.read_results() | {name: entry}
    tables.write_results(results)
    tables.write_pages()


def our_sides(job, other_source):
    """Each is followed by its twin from the other source tree."""
    return [twin for side in job.sides if side.is_ours for twin in (side, replace(side, source=other_source))]


def compare_sources(name, other_source, repeats):
    job = JOBS[name]
    measured = race(our_sides(job, other_source), repeats or job.repeats)
    for here, there in zip(measured[::2], measured[1::2], strict=True):
        times = f"{here['seconds']:.3g} s here, {there['seconds']:.3g} s there"
        change = here["seconds"] / there["seconds"] - 1
        print(f"{name}, {here['name']}, threads={here['threads']}: {times} ({change:+.0%})", flush=True)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; all by default")
    parser.add_argument("--prepare", action="store_true", help="only make the inputs and models that the jobs read")
    parser.add_argument("--repeats", type=int, help="how often each side runs; by default each job has its own number")
    parser.add_argument("--against", type=Path, metavar="SRC", help="race another tree's src folder; records nothing")
    arguments = parser.parse_args()
    if not os.environ.get("WORKINGS_SHARED"):
        parser.error("set WORKINGS_SHARED to the folder of corpora")
    if unknown := set(arguments.jobs) - set(JOBS):
        parser.error(f"there is no job {min(unknown)}; --help lists them")
    if arguments.repeats is not None and arguments.repeats < 1:
        parser.error("--repeats must be 1 or more")
    if arguments.against:
        arguments.against = arguments.against.resolve()
        if not (arguments.against / "workings").is_dir():
            parser.error(f"{arguments.against} has no folder workings; give the other tree's src folder")
    return arguments


def run_job(name, arguments):
    """Whether it ran to its end."""
    job = JOBS[name]
    if arguments.against and not isinstance(job, Race):
        print(f"{name} has no sides to race, so it is left out", flush=True)
        return True
    if job.setup and not succeeds_apart(job.setup):
        return False
    if arguments.prepare:
        return True
    if arguments.against:
        return succeeds_apart(compare_sources, name, arguments.against, arguments.repeats)
    return succeeds_apart(record, name, arguments.repeats)


def main():
    arguments = parse_arguments()
    # Installing does this for each peer. A checkout under PYTHONDONTWRITEBYTECODE would be compiled in every process.
    compileall.compile_dir(Path(find_spec("workings").origin).parent, quiet=1)
    if not succeeds_apart(inputs.prepare):
        raise SystemExit("the inputs could not be made")
    if failed := [name for name in arguments.jobs or JOBS if not run_job(name, arguments)]:
        raise SystemExit(f"these jobs failed, and keep their earlier results: {', '.join(failed)}")


if __name__ == "__main__":
    main()
