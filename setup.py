"""Compile every .pyx file. All other settings are in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# Fused multiply-adds would make a trained model depend on the processor.
MSVC_FLAGS = ["/O2", "/fp:precise", "/std:c++17", "/utf-8"]
FLAGS = MSVC_FLAGS if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off", "-std=c++17"]
# For .ci/sanitize. They come last, and so override the others.
EXTRA_FLAGS = os.environ.get("SPACY_ESL_FLAGS", "").split()
# Cython's memoryview support, compiled once for all modules.
SHARED_UTILITY = "spacy_esl._util._cython_utility"
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
}


def extension(name: str, source: str) -> Extension:
    headers = [path.as_posix() for path in Path(source).parent.glob("*.h")]
    return Extension(
        name,
        [source],
        language="c++",
        include_dirs=["."],
        depends=headers,
        extra_compile_args=FLAGS + EXTRA_FLAGS,
        extra_link_args=EXTRA_FLAGS,
    )


def main() -> None:
    n_cores = os.cpu_count() or 1
    extensions = [Extension(SHARED_UTILITY, ["spacy_esl/_util/_cython_utility.c"])] + [
        extension(".".join(path.with_suffix("").parts), path.as_posix())
        for path in sorted(Path("spacy_esl").rglob("*.pyx"))
    ]
    # Translating is slow, and listing the sources does not need it.
    if not {"sdist", "egg_info", "dist_info"}.intersection(sys.argv):
        extensions = cythonize(
            extensions,
            nthreads=n_cores,
            compiler_directives=DIRECTIVES,
            shared_utility_qualified_name=SHARED_UTILITY,
        )
    setup(ext_modules=extensions, options={"build_ext": {"parallel": n_cores}})


# Cython's worker processes import this file again wherever they are spawned.
if __name__ == "__main__":
    main()
