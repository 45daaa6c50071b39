"""What runs and merges both do to an output folder, before and after they add to its store."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from lfnet.experiments.drawing.publish import output_files, publish
from lfnet.experiments.results.export import export
from lfnet.experiments.results.folder import (
    STORE,
    Run,
    begin_run,
    check_free,
    csv_files,
    reserved,
    rewriting,
)
from lfnet.experiments.results.reader import Results
from lfnet.experiments.results.store import Store, open_store
from lfnet.experiments.specs.spec import Spec
from lfnet.words import counted

_log = logging.getLogger("lfnet")
_MOST_CAUSES = 10


@dataclass(frozen=True)
class Recorder:
    """The store to add to. Afterwards, the results and how often each failure occurred."""

    store: Store
    results: Results
    failures: Counter[str] = field(default_factory=Counter)


@contextmanager
def recording(folder: Path, run: Run, spec: Spec, *, fresh: bool = False) -> Iterator[Recorder]:
    """Hold the folder. Write its CSV files however this ends, and its figures if it ends well.

    A shard draws nothing, unless it completes the folder.
    """
    run.outputs = output_files(spec)
    check_free(folder, run.outputs)
    with reserved(folder):
        begin_run(folder, run, spec, fresh=fresh)
        with open_store(folder / STORE) as store:
            recorder, start = Recorder(store, Results(folder, spec, run)), time.monotonic()
            try:
                yield recorder
            except KeyboardInterrupt:
                _log.info("Stopped. Finished trials are kept, and the same command resumes.")
                raise
            finally:
                with rewriting(folder, csv_files(folder)) as scratch:
                    recorder.failures.update(export(store, run.grid, spec, scratch))
                run.exported, run.seconds = True, round(run.seconds + time.monotonic() - start, 1)
                run.save(folder)
        for cause, count in recorder.failures.most_common(_MOST_CAUSES):
            _log.warning("%s failed in %s", counted(count, "trial"), cause)
        if len(recorder.failures) > _MOST_CAUSES:
            _log.warning("The `error` column of trials.csv gives the other causes.")
        if not (run.shard and recorder.results.partial):
            publish(recorder.results, folder)
