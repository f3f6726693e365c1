#!/bin/sh
# usage: check_symbols.sh NAMESPACE OBJECT...
# Fails if an object offers the linker a function that is not particular to that instruction set.
set -eu
isa=$1
shift
symbols=$(nm --demangle --defined-only --extern-only "$@")
echo "$symbols" | grep -q "cpu::$isa::Isa"
! echo "$symbols" | grep ' [TW] ' | grep -v -e "cpu::$isa::" -e __clang_call_terminate
