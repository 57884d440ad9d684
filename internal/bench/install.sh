#!/bin/sh
# Installs, once, the Python peers of the benchmarks. A peer that is missing is left out.
set -eu

if [ "$(id -u)" = 0 ]; then
	default=/var/cache/schemagate
else
	default=${XDG_CACHE_HOME:-$HOME/.cache}/schemagate
fi
cache=${SCHEMAGATE_TEST_SERVERS:-$default}

# install PACKAGE [PACKAGE...]
install() {
	if [ -x "$cache/$1/bin/python" ]; then return; fi
	echo "Installing $1 into $cache"
	micromamba create --quiet --yes --prefix "$cache/$1" --channel conda-forge "$@" ||
		echo "Could not install $1 with micromamba: it will be left out." >&2
}

install sqlalchemy psycopg2
install sqlglot
