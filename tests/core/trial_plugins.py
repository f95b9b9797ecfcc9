"""Plugins that the runner's tests name from their recipes."""

import os
import signal
import sys
import time
from pathlib import Path

import numpy as np

from grnkit import InputError, Method, Network, hookimpl, thread_count


class Noisy(Method):
    """Random scores, or a chosen misdeed."""

    name = "noisy"
    level: int = 0
    pause: float = 0
    deed: str = ""
    bonus: Path | None = None

    def infer(self, data, prior=None, rng=None):
        with Path("calls.log").open("a") as log:
            print(self.level, prior is not None, file=log)
        time.sleep(self.pause)
        size = len(data.genes)
        match self.deed:
            case "raise":
                raise ZeroDivisionError("no luck")
            case "refuse":
                raise InputError("Ask for less.")
            case "exit":
                sys.exit(3)
            case "die":
                os.kill(os.getpid(), signal.SIGKILL)
            case "hang":
                time.sleep(600)
            case "array":
                return np.eye(size)
            case "nan":
                return Network(data.genes, np.full((size, size), np.nan))
            case "relabel":
                return Network([f"x{k}" for k in range(size)], np.eye(size))
            case "chatter":
                print("progress!", input.__name__, flush=True)
        scores = rng.random((size, size)) + (prior.confidence if prior else 0)
        details = {
            "bonus": self.bonus.read_text() if self.bonus else "",
            "saw_truth": data.truth is not None,
            "draw": rng.random(),
        }
        if self.deed == "threads":
            details |= {"threads": thread_count(), "blas": os.environ["OPENBLAS_NUM_THREADS"]}
        return Network(data.genes, scores * (scores > 0.8), scores, details=details)


class Timed(Noisy):
    name = "timed"
    needs_time_series = True


@hookimpl
def grnkit_methods():
    return [Noisy, Timed]
