"""Chooses who runs a test's work, and counts what ran."""

import contextlib
import os

import lazy_array as xp


@contextlib.contextmanager
def tier(use):
    xp.current_device()
    xp.set_host(use)
    cache = xp.cache_dir()
    if use == "auto":
        # A kernel that is compiled in the background comes through the cache.
        xp.set_cache_dir(cache or os.environ.get("LAZY_ARRAY_CACHE_DIR", ""))
    try:
        yield
    finally:
        xp.set_cache_dir(cache)
        xp.set_host(os.environ.get("LAZY_ARRAY_HOST", "auto"))


@contextlib.contextmanager
def counted():
    change, before = {}, xp.stats()
    yield change
    after = xp.stats()
    change.update(host=after.host_evaluations - before.host_evaluations)
    change.update(plans=after.plans_made - before.plans_made)
    change.update(launches=after.kernels_launched - before.kernels_launched)
