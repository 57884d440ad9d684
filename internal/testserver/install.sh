#!/bin/sh
# Installs, once, the servers that the tests need and PATH lacks. A test whose server is missing
# skips and says what to install; under CI=true it fails.
set -eu

if [ "$(id -u)" = 0 ]; then
	default=/var/cache/schemagate # PostgreSQL runs as another user, who cannot enter root's home
else
	default=${XDG_CACHE_HOME:-$HOME/.cache}/schemagate
fi
cache=${SCHEMAGATE_TEST_SERVERS:-$default}

on_path() {
	command -v "$1" >/dev/null 2>&1 || return 1
	# MariaDB also installs a mysqld.
	[ "$1" != mysqld ] || ! mysqld --version | grep -q MariaDB
}

# create PACKAGE [=VERSION]
create() {
	if ! command -v micromamba >/dev/null 2>&1; then
		echo "No $1 and no micromamba to install it with: its tests will skip." >&2
		return
	fi
	echo "Installing $1 into $cache"
	micromamba create --quiet --yes --prefix "$cache/$1" --channel conda-forge "$1${2:-}" ||
		echo "Could not install $1: its tests will skip." >&2
}

# install PROGRAM PACKAGE
install() {
	on_path "$1" || [ -x "$cache/$2/bin/$1" ] || create "$2"
}

# Trino takes 1.4 GB, and only `make test-trino` needs it.
if [ "${1:-}" = trino ]; then
	install initdb postgresql
	[ -d "$cache/trino-server/opt/trino-server" ] || create trino-server =434
	exit
fi

install initdb postgresql
install valkey-server valkey-server
install mysqld mysql-server
install mongod mongodb
