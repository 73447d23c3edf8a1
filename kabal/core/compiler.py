"""Numba's compiler, arranged to optimise each call from Python once, as a whole.

Numba gives every function its own wrappers, optimisation and machine code, and then optimises it
again inside each caller. Most of Kabal's are called only by other compiled code. Here such a
function becomes a *part*: plain LLVM code, which waits to be linked into whatever Python calls.
"""

import gc
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from llvmlite import binding as llvm
from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import CPUDispatcher
from numba.core.typing import make_concrete_template

_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # Numba would copy these from whichever caller happens to be compiled first.
    "fastmath": False,
    "forceinline": False,
}


class Function(CPUDispatcher):
    """Numba asks these two methods only about calls from compiled code."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, {}, _OPTIONS | options, _Compiler)
        self._parts: dict[tuple, compiler.CompileResult] = {}

    def get_call_template(self, args: Any, kws: Any) -> Any:
        python_signature, args = self.fold_argument_types(args, kws)
        kinds = tuple(map(types.unliteral, args))  # or each constant would get its own part
        if kinds not in self._parts:
            self._parts[kinds] = self._compile_part(kinds)
        template = make_concrete_template(repr(self), self.__name__, [self._parts[kinds].signature])
        return template, python_signature, args, {}

    def get_overload(self, args: Any) -> Any:
        return self._parts[args].fndesc

    def _compile_part(self, kinds: tuple) -> compiler.CompileResult:
        flags = compiler.Flags()
        self.targetdescr.options.parse_as_flags(flags, self.targetoptions)
        flags.no_compile = flags.no_cpython_wrapper = True
        pipeline = _Compiler(self.typingctx, self.targetctx, None, kinds, None, flags, {})
        part = pipeline.compile_extra(self.py_func)
        self.targetctx.insert_user_function(part.fndesc, part.fndesc, [part.library])
        return part


class _Compiler(compiler.Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> compiler.CompileResult:
        collecting = gc.isenabled()
        gc.disable()  # it would search the compiler's objects again and again
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()

    def define_pipelines(self) -> Any:
        state = self.state
        # Numba names a symbol by counters. Two processes can so give one name to different code,
        # and a third that loads both from the cache would call the first in place of the second.
        state.func_id.unique_id = uuid4().int
        library = _Part if state.flags.no_compile else _Whole
        state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return super().define_pipelines()


class _Library(JITCodeLibrary):
    def _optimize_functions(self, module: llvm.ModuleRef) -> None:
        """Only what shrinks new code quickly."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_mem_copy_opt_pass()  # first, or a record is copied by a line for each byte
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.add_refprune_pass()
        passes.run(module, self._codegen._pass_builder())


class _Part(_Library):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Whole(_Library):
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr and function.name.startswith("_ZN"):
                function.linkage = llvm.Linkage.internal  # so LLVM knows all of its callers
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)
