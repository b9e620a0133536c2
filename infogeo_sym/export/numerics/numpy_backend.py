"""A task as a NumPy function."""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import Any

import numpy as np

from infogeo_sym.errors import InputError
from infogeo_sym.export.numerics.exact import Redo
from infogeo_sym.export.numerics.plan import plan
from infogeo_sym.export.numerics.runtime.arithmetic import FLOATS
from infogeo_sym.export.numerics.runtime.driver import Driver
from infogeo_sym.export.numerics.runtime.quadrature import integrals
from infogeo_sym.export.numerics.task import Task
from infogeo_sym.export.numerics.vanishing import without_null_integrals


def build(task: Task, lenient: bool) -> Callable[..., Any]:
    task = without_null_integrals(task)
    redo, names = Redo(task, lenient), task.names
    code = plan(task, "tensor", names)
    scope: dict[str, Any] = {"integrals": integrals, "f": FLOATS, "_empty": np.empty, "_float64": np.float64}
    listed = ", ".join(names)
    text, formats = code.point or (f"def _point({listed}):\n    return _arrays({listed})", [])
    exec(compile("\n".join([*code.definitions, text]), "<infogeo_sym numeric function>", "exec"), scope)
    driver = Driver(
        [symbol.name for symbol in task.arguments],
        task.layouts,
        scope[code.kernel] if code.kernel else None,
        scope[code.inside] if code.inside else None,
        redo,
        lenient=lenient,
        several=task.several,
        refusal=InputError,
    )
    driver.point = scope["_point"]
    scope["_point"].__qualname__ = "tensor"  # as Python's message for a missing argument shows it
    scope.update({f"_pack{k}": struct.Struct(f"={form}").pack_into for k, form in enumerate(formats)})
    scope.update(_convert=driver.__call__, _arrays=driver.arrays, _retry=driver.retry)
    return scope["_point"]
