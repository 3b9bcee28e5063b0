"""Starting and stopping Spark, and turning its complaints into ours."""

import logging
import os
import re
import shutil
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from tagshelf.core.errors import InputError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_SETTINGS = {
    "spark.app.name": "tagshelf",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.caseSensitive": "true",
    "spark.sql.parquet.mergeSchema": "true",
    "spark.sql.legacy.parquet.nanosAsLong": "true",  # or pandas' timestamps are refused
    "spark.sql.sources.partitionColumnTypeInference.enabled": "false",  # a folder's 007 is text
    "spark.sql.execution.arrow.maxRecordsPerBatch": "200000",
    # Spark runs a Python process for each core already.
    "spark.executorEnv.POLARS_MAX_THREADS": "1",
    "spark.executorEnv.OPENBLAS_NUM_THREADS": "1",
}
_ON_ONE_MACHINE = {
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.driver.defaultJavaOptions": "-Dlog4j2.configurationFile="
    + Path(__file__).with_name("log4j2.properties").as_uri(),
}


def missing() -> str | None:
    """What must be installed before Spark can run, if anything."""
    if not all(map(find_spec, ("pyspark", "pyarrow", "pandas"))):
        return "Spark needs PySpark. In tagshelf's folder, run: pip install '.[spark]'"
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=Path(home, "bin") if home else None):
        where = f"JAVA_HOME ({home})" if home else "PATH"
        return f"Spark needs Java 17 or later, and there is none in {where}. Install it."
    return None


@contextmanager
def session(master: str) -> Iterator["SparkSession"]:
    if lack := missing():
        raise InputError(lack)
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException
    from pyspark.sql import SparkSession

    settings = _SETTINGS | {"spark.master": master}
    if master.startswith("local"):
        settings |= _ON_ONE_MACHINE
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    logging.disable(logging.ERROR)  # py4j logs a traceback for whatever it raises
    warnings.filterwarnings("ignore", "PySpark.*pandas")  # which it imports, and we never use
    warnings.filterwarnings("ignore", "Unable to cleanly shutdown")  # Ctrl-C reached the JVM first
    try:
        with SparkSession.builder.config(map=dict(settings)).getOrCreate() as spark:
            # PySpark's own handler calls the JVM in mid-call. Stopping cancels the jobs anyway.
            signal.signal(signal.SIGINT, signal.default_int_handler)
            yield spark
    except (PySparkException, Py4JError) as error:
        raise InputError(_cause(str(error), master)) from error
    finally:
        logging.disable(logging.NOTSET)


def _cause(trace: str, master: str) -> str:
    """The line that matters in an executor's or the JVM's stack trace."""
    if ours := re.search(r"\bInputError: (.+)", trace):
        return ours[1]
    if "ModuleNotFoundError" in trace:
        return "An executor lacks tagshelf. Install it on every node, and set PYSPARK_PYTHON."
    if "JAVA_GATEWAY_EXITED" in trace:
        return f"Spark did not start. Check that Java is 17 or later, and --master {master}."
    causes = re.findall(r"(?m)^(?:: |Caused by: )?[\w.]+(?:Error|Exception): (.+)", trace)
    return f"Spark failed on {master}: {(causes or trace.strip().splitlines())[0][:500]}"
