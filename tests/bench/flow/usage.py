"""How much of a core each part of the stack takes while a load runs."""

import time

import psutil


def _cpu_seconds(stack):
    parts = {"web": stack.web, "worker": stack.worker, "postgres": stack.services[0]}
    roots = {name: psutil.Process(child.process.pid) for name, child in parts.items()}
    families = {name: [root, *root.children()] for name, root in roots.items()}
    used = {name: sum(sum(each.cpu_times()[:4]) for each in family) for name, family in families.items()}
    return used | {"clients": time.process_time()}


async def with_cores(stack, measuring):
    started, before = time.perf_counter(), _cpu_seconds(stack)
    row = await measuring
    elapsed, after = time.perf_counter() - started, _cpu_seconds(stack)
    return row | {f"{name}_cores": round((after[name] - before[name]) / elapsed, 2) for name in after}
