#!/usr/bin/env bash
# The tutorial's C++ blocks print its text blocks.
set -euo pipefail

fence='```'
docs/formulas | diff - <(sed -n "/^${fence}text$/,/^$fence$/ { /^$fence/!p }" docs/tutorial.md)
