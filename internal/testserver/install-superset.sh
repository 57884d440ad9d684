#!/bin/sh
# Installs Superset, once, for the tests under the build tag bi, beside what install.sh installs.
# It also keeps an initialised metadata database, which each run of the tests copies.
set -eu

if [ "$(id -u)" = 0 ]; then
	default=/var/cache/schemagate
else
	default=${XDG_CACHE_HOME:-$HOME/.cache}/schemagate
fi
prefix=${SCHEMAGATE_TEST_SERVERS:-$default}/superset

if [ -f "$prefix/home/superset.db" ]; then exit; fi

if [ ! -x "$prefix/bin/superset" ]; then
	if ! command -v micromamba >/dev/null 2>&1; then
		echo "No micromamba to install Superset with: its tests will skip." >&2
		exit
	fi
	echo "Installing Superset into $prefix"
	# Superset 4.1 does not start with later versions of the last three.
	micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge \
		superset=4.1.2 python=3.11 psycopg2 'marshmallow<4' 'setuptools<81' 'flask-limiter<3.13'
fi

echo "Initialising Superset"
SUPERSET_HOME=$(mktemp -d "$prefix/home.XXXXXX")
trap 'rm -rf "$SUPERSET_HOME"' EXIT
# superset.go knows the key and the password.
cat >"$SUPERSET_HOME/config.py" <<'PYTHON'
SECRET_KEY = "a-key-for-tests-only"
FEATURE_FLAGS = {"ENABLE_TEMPLATE_PROCESSING": True}
# Tests make users and roles through the API, with no CSRF token. The sign-in form still needs one.
FAB_ADD_SECURITY_API = True
WTF_CSRF_CHECK_DEFAULT = False
# conda-forge's wtforms-json is older than its WTForms, and patches the sign-in form into an error.
import wtforms_json
wtforms_json.init = lambda: None
PYTHON
export SUPERSET_HOME SUPERSET_CONFIG_PATH="$SUPERSET_HOME/config.py" FLASK_APP='superset.app:create_app()'
step() {
	"$prefix/bin/superset" "$@" >"$SUPERSET_HOME/log" 2>&1 || {
		cat "$SUPERSET_HOME/log" >&2
		exit 1
	}
}
step db upgrade
step fab create-admin --username admin --password admin-password --firstname Superset --lastname Admin --email admin@example.com
step init
mkdir -p "$prefix/home"
mv "$SUPERSET_HOME/config.py" "$SUPERSET_HOME/superset.db" "$prefix/home/"
