"""How every hot loop is compiled, and kept on disk for the next process."""

import hashlib
import os
import pickle
import re
import stat
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, codegen, compiler, serialize
from numba.core.runtime import rtsys
from numba.misc.appdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

PACKAGE = Path(__file__).parents[1]
# Beside the bytecode, so whoever can write here can already change what the package runs.
OWN_FOLDER = PACKAGE / "__pycache__" / "kernels"
IMPORT = re.compile(r"\n[ \t]*+(?:from ([\w.]+) )?import (\([^)]*\)|.*)")
DIGEST_LENGTH = 16
# An array is seven arguments or more. Functions that take whole records of them are the large
# steps, and merging those into their one caller would only slow the compiler.
MOST_INLINED_ARGUMENTS = 40


def kernel(cache: bool = True, **options: Any) -> Callable[[Function], Function]:
    """Compile with numba: cached on disk, and free of the GIL so that threads run in parallel."""

    def decorate(function: Function) -> Function:
        usual = {"nogil": True, "error_model": "numpy", "pipeline_class": _OuterCompiler}
        compiled = numba.njit(**usual | options)(function)
        if cache and _source_file(function.__module__):
            compiled._cache = _DiskCache(function)
        return cast(Function, compiled)

    return decorate


class _LinkedOnly(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that its callers take in. They optimise it and make the machine code, so it need not."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None: ...

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return _WithoutEngine(self._codegen)


class _WithoutEngine:
    """numba's code generator, less the step that looks up an address in the machine code."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def __getattr__(self, name: str) -> Any:
        return getattr(self._generator, name)

    def set_env(self, *_: Any) -> None: ...


class _SelfContained(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A kernel with all that it calls, optimised once and as a whole."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                # With no callers elsewhere, a function loses the arguments that it does not use.
                function.linkage = "internal"
                is_long = len(list(function.arguments)) > MOST_INLINED_ARGUMENTS
                if is_long and b"alwaysinline" not in b" ".join(function.attributes):
                    function.add_function_attribute("noinline")
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _OuterCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _: Any, *arguments: Any) -> None:
        library = _SelfContained(target.codegen(), "outer")
        library.enable_object_caching()
        super().__init__(typing, target, library, *arguments)


class _InnerCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _: Any, *arguments: Any) -> None:
        super().__init__(typing, target, _LinkedOnly(target.codegen(), "inner"), *arguments)


# For functions that only other kernels call, and that Python must never call. Without machine
# code or a cache file of their own, they compile much sooner. They cannot allocate, and so need
# not count references to their arguments.
inner_kernel = partial(
    kernel,
    cache=False,
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
    pipeline_class=_InnerCompiler,
    _nrt=False,
)
# A call copies every field of the records that it passes, which is too dear for each column.
inlined_kernel = partial(inner_kernel, forceinline=True)


class _DiskCache(caching.NullCache):  # type: ignore[misc]
    """One file for each signature of a kernel, named MODULE-SOURCES-VARIANT.

    numba's own cache looks at the kernel's file alone, although callees and constants from other
    files are compiled in. It also fails on a damaged file, and where nothing can be written.
    Here, whatever goes wrong costs only a compilation.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        # Taken at import: by the time of the first call, the files could be newer than the code.
        self.prefix, self.function = _prefix(function.__module__), function.__qualname__

    def _name(self, signature: Any, codegen: Any) -> str:
        machine = sys.implementation.cache_tag, codegen.magic_tuple()
        return self.prefix + _digest(repr((self.function, signature, machine)).encode())

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Loading needs the runtime alone. All that numba imports to compile takes 0.2 s more.
        rtsys.initialize(context)
        for folder in _folders():
            with suppress(Exception):
                payload = _read(folder / self._name(signature, context.codegen()))
                return compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses that hold in this process only
            return
        payload = serialize.dumps(result._reduce())
        for folder in _folders():
            with suppress(OSError):
                _write(folder / self._name(signature, result.codegen), payload)
                _remove_stale(folder)
                return


def _folders() -> list[Path]:
    """Where to look, in order. Installations that share a folder each have a part of it."""
    part = f"textlasso-{_digest(os.fsencode(PACKAGE))}"
    if chosen := numba.config.CACHE_DIR:
        return [Path(chosen, part)]
    in_home = Path(user_cache_dir("numba", appauthor=False), part)
    # For a user with no home, the path still starts with "~".
    return [OWN_FOLDER, in_home] if in_home.is_absolute() else [OWN_FOLDER]


def _read(path: Path) -> bytes:
    """The file's payload, if it is whole and nobody else could have written it: it will be run."""
    with path.open("rb") as file:
        if sys.platform != "win32" and path.parent != OWN_FOLDER:
            status = os.fstat(file.fileno())
            if status.st_uid != os.geteuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
                raise PermissionError(f"Others can write to {path}.")
        seal, payload = file.read(DIGEST_LENGTH), file.read()
    if seal != _seal(payload):
        raise ValueError(f"{path} is damaged, or from another version of numba.")
    return payload


def _write(path: Path, payload: bytes) -> None:
    path.parent.mkdir(0o755, parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}")
    draft.touch(0o644, exist_ok=False)
    try:
        draft.write_bytes(_seal(payload) + payload)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _seal(payload: bytes) -> bytes:
    return _digest(numba.__version__.encode() + payload).encode()


def _remove_stale(folder: Path) -> None:
    """Delete what was compiled from sources that have since changed, moved or gone."""
    for path in folder.glob(f"{PACKAGE.name}.*-*-*"):
        if not path.name.startswith(_prefix(path.name.partition("-")[0])):
            path.unlink(missing_ok=True)


def _prefix(module: str) -> str:
    """The module's name, and a digest of its source and of all that it imports from the package."""
    digests: dict[Path, str] = {}
    waiting = [_source_file(module)]
    while waiting:
        if (file := waiting.pop()) and file not in digests:
            status = file.stat()
            digests[file], imported = _survey(file, status.st_mtime_ns, status.st_size)
            waiting += imported
    return f"{module}-{_digest(''.join(digests.values()).encode())}-"


@cache
def _survey(file: Path, *_version: int) -> tuple[str, list[Path | None]]:
    """A source's digest and the files that it imports. Many kernels ask about the same source."""
    source = file.read_bytes()
    return _digest(source), list(_imported_files(file, source.decode()))


def _imported_files(file: Path, source: str) -> Iterator[Path | None]:
    """Found by pattern, since parsing the sources would slow every start."""
    for origin, names in IMPORT.findall(f"\n{source}"):
        if level := len(origin) - len(origin.lstrip(".")):
            package = file.parents[level - 1].relative_to(PACKAGE.parent).parts
            origin = ".".join([*package, origin[level:]]).rstrip(".")
        home = _source_file(origin)
        if home and home.name != "__init__.py":
            yield home
        elif home or not origin:
            # A name is a module of its own, or something in the package that it comes from.
            for name in re.findall(r"[\w.]+|\*", names):
                yield _source_file(f"{origin}.{name}".lstrip(".")) or home


@cache
def _source_file(module: str) -> Path | None:
    package, *parts = module.split(".")
    if package != PACKAGE.name:
        return None
    stem = PACKAGE.joinpath(*parts)
    return next(filter(Path.is_file, [stem / "__init__.py", stem.with_suffix(".py")]), None)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:DIGEST_LENGTH]
