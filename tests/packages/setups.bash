# What makes a package's script do its work. Each set-up may set EFFECT, a command that succeeds
# once the work is done, and add to VARYING.
# shellcheck disable=SC2016,SC2034 # compare.bash evaluates EFFECT.

# mirror VARIABLE: name a mock in the place of the maker's server, and let scripts use it.
mirror() {
	add_host mirror.test
	start_web --host mirror.test
	pass "$1" "$WEB"
	nvx allow host "mirror.test:$MOCK_PORT"
}

# pass VARIABLE VALUE
pass() {
	export "$1=$2"
	nvx allow env "$1"
}

# serve_zip PATH...: answer each request for a zip archive with one that has these programs.
serve_zip() {
	local path

	for path; do
		install -D /bin/true "$MOCKS/zip/$path"
	done
	(cd "$MOCKS/zip" && python3 -m zipfile -c ../download.zip ./*)
	mock_rule web . file "$MOCKS/download.zip"
}

# has_browser VARIABLE FOLDER NAME: a direct command finds the program NAME among the downloads.
has_browser() {
	npm run --silent find-browser -- "$@" | grep -q .
}

looks_for_browser() {
	echo 'find -L "$(printenv "$1" || echo ~/.cache/"$2")" -type f -name "$3"' >find-browser.sh
	edit_manifest '.scripts["find-browser"] = "sh find-browser.sh"'
	EFFECT="has_browser $*"
}

given_playwright() {
	mirror PLAYWRIGHT_DOWNLOAD_HOST
	serve_zip chrome-linux/{chrome,headless_shell} firefox/firefox ffmpeg-linux
	looks_for_browser PLAYWRIGHT_BROWSERS_PATH ms-playwright ffmpeg-linux
}

given_puppeteer() {
	mirror PUPPETEER_CHROME_DOWNLOAD_BASE_URL
	echo 'module.exports = { "chrome-headless-shell": { skipDownload: true } };' >.puppeteerrc.cjs
	serve_zip chrome-linux64/chrome
	looks_for_browser PUPPETEER_CACHE_DIR puppeteer chrome
}

given_cypress() {
	mirror CYPRESS_DOWNLOAD_MIRROR
	serve_zip Cypress/Cypress
	looks_for_browser CYPRESS_CACHE_FOLDER Cypress Cypress
}

given_electron() {
	local arch

	mirror ELECTRON_MIRROR
	export ELECTRON_MIRROR=$WEB/
	pass electron_use_remote_checksums 1
	serve_zip electron version
	for arch in x64 arm64; do
		echo "$(sha256sum <"$MOCKS/download.zip" | cut -d ' ' -f 1) *electron-v$VERSION-linux-$arch.zip"
	done >"$MOCKS/sums"
	mock_rule web SHASUMS file "$MOCKS/sums"
	EFFECT='[ -e node_modules/electron/dist/electron ]'
}

# Prisma loads its query engine to ask for the version.
given_engines() {
	local name

	mirror PRISMA_ENGINES_MIRROR
	cc -shared -fPIC -I "$TEST_TOOLS/node@24/include/node" -o "$MOCKS/libquery" -x c - <<-'END'
		#include <node_api.h>
		NAPI_MODULE_INIT()
		{
			napi_value text;

			napi_create_string_utf8(env, "({ version: () => ({ commit: 'mock' }) })", -1, &text);
			napi_run_script(env, text, &exports);
			return exports;
		}
	END
	cp /bin/true "$MOCKS/schema-engine"
	for name in libquery schema-engine; do
		gzip --keep "$MOCKS/$name"
		sha256sum "$MOCKS/$name" >"$MOCKS/$name.sum"
		sha256sum "$MOCKS/$name.gz" >"$MOCKS/$name.gz.sum"
		mock_rule web "$name.*sha256$" file "$MOCKS/$name.sum"
		mock_rule web "$name.*gz$" file "$MOCKS/$name.gz"
		mock_rule web "$name.*gz.sha256$" file "$MOCKS/$name.gz.sum"
	done
	EFFECT='find node_modules -name "schema-engine-*" | grep -q @prisma/engines/'
}

given_schema() {
	given_engines
	mkdir prisma
	printf '%s\n' 'generator client {' 'provider = "prisma-client-js"' '}' \
		'datasource db {' 'provider = "sqlite"' 'url = "file:dev.db"' '}' \
		'model Walrus {' 'id Int @id' '}' >prisma/schema.prisma
	VARYING+=('*node_modules/.cache' '*node_modules/.cache/jiti')
	EFFECT='grep -q Walrus "$(installed @prisma/client)/../../.prisma/client/index.d.ts"'
}

# Bare, node-gyp would download the headers that came with Node.
given_compiler() {
	export npm_config_build_from_source=true
	npm_config_nodedir=$(realpath "$TEST_TOOLS/node@24")
	export npm_config_nodedir
	VARYING+=('*/build/Makefile' '*/build/config.gypi' '*/build/*.target.mk')
	EFFECT='ls "$(installed "$NAME")"/build/Release/*.node'
}

# Bare, it puts a hard link to another package's program in the place of the script that starts that.
given_link() {
	local name=${1:-$NAME}

	VARYING+=("*/$name/bin/$name" "*/.bin/$name")
	EFFECT="node_modules/.bin/$name --version"
}

given_worker() {
	mkdir public
	edit_manifest '.msw.workerDirectory = ["public"]'
	EFFECT='[ -s public/mockServiceWorker.js ]'
}

given_nx() {
	echo '{}' >nx.json
}

given_svelte() {
	given_link esbuild
	VARYING+=(.svelte-kit/ambient.d.ts) # It lists the variables.
	mkdir -p src/routes
	echo 'export default {};' >svelte.config.js
	edit_manifest '.type = "module"'
	EFFECT='[ -s .svelte-kit/tsconfig.json ]'
}

given_husky() {
	VARYING+=('.git/hooks/*') # They hold the time.
	EFFECT='[ -x .git/hooks/pre-commit ]'
}

given_hooks() {
	edit_manifest '.["simple-git-hooks"]["pre-commit"] = "true"'
	EFFECT='[ -x .git/hooks/pre-commit ]'
}

given_lefthook() {
	echo 'pre-commit: { jobs: [{ run: "true" }] }' >lefthook.yml
	EFFECT='[ -x .git/hooks/pre-commit ]'
}
