#!/bin/sh
# usage: check_symbols.sh NAMESPACE OBJECT
# Fails if the object offers the linker a function that is not particular to that instruction set.
set -eu
symbols=$(nm --demangle --defined-only --extern-only "$2")
echo "$symbols" | grep -q "cpu::$1::kernels"
! echo "$symbols" | grep ' [TW] ' | grep -v -e "cpu::$1::" -e __clang_call_terminate
