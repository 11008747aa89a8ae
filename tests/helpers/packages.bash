# Packages for the mocks, as folders under $PACKAGES. A mock packs one when it is asked for it, so
# packages may be made while it runs, and a test may add files to $PACKAGE_DIR.

# make_package NAME VERSION [OPTION...]
#   --script EVENT SHELL   a lifecycle script
#   --bin COMMAND SHELL    a command; SHELL may start with a "#!" line of its own
#   --needs NAME RANGE     a dependency
#   --json '"KEY": VALUE'  any other member of package.json
#   --published WHEN       as `date -d` reads it; without this, years ago
#   --tag TAG              a dist-tag; "latest" is otherwise the highest release
make_package() {
	local name=$1 version=$2 scripts='' bins='' needs='' more=''
	local release=$PACKAGES/npm/$1/$2
	shift 2

	PACKAGE_DIR=$release/package
	mkdir -p "$PACKAGE_DIR"
	while (($#)); do
		case $1 in
		--script)
			printf '%s\n' "$3" >"$PACKAGE_DIR/$2.sh"
			scripts+=",\"$2\":\"sh $2.sh\""
			shift
			;;
		--bin)
			{ [[ $3 == '#!'* ]] || echo '#!/bin/sh'; printf '%s\n' "$3"; } >"$PACKAGE_DIR/$2.bin"
			chmod +x "$PACKAGE_DIR/$2.bin"
			bins+=",\"$2\":\"$2.bin\""
			shift
			;;
		--needs) needs+=",\"$2\":\"$3\"" && shift ;;
		--json) more+=",$2" ;;
		--published) date -u -d "$2" +%FT%T.000Z >"$release/published" ;;
		--tag) echo "$2" >>"$release/tags" ;;
		*) fail "make_package: unknown option $1" || return ;;
		esac
		shift 2
	done
	printf '{"name":"%s","version":"%s"%s%s%s%s}\n' "$name" "$version" \
		"${scripts:+,\"scripts\":{${scripts#,}\}}" "${bins:+,\"bin\":{${bins#,}\}}" \
		"${needs:+,\"dependencies\":{${needs#,}\}}" "$more" >"$PACKAGE_DIR/package.json"
	echo "module.exports = '$name@$version';" >"$PACKAGE_DIR/index.js"
}

# make_python_package NAME VERSION [OPTION...]: a wheel with one module, NAME with "_" for "-".
#   --bin COMMAND PYTHON   a command that runs this one line
#   --needs REQUIREMENT    a dependency
#   --published WHEN       as above
#   --sdist PYTHON         serve a source archive instead, whose build first runs this one line
make_python_package() {
	local module=${1//-/_} version=$2 release=$PACKAGES/pypi/$1/$2
	local info=$release/package/$module-$2.dist-info

	PACKAGE_DIR=$release/package
	mkdir -p "$info"
	printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' "$1" "$2" >"$info/METADATA"
	printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >"$info/WHEEL"
	echo "version = '$version'" >"$PACKAGE_DIR/$module.py"
	shift 2
	while (($#)); do
		case $1 in
		--bin)
			printf 'def %s():\n    %s\n' "${2//-/_}" "$3" >>"$PACKAGE_DIR/$module.py"
			[[ -e $info/entry_points.txt ]] || echo '[console_scripts]' >"$info/entry_points.txt"
			echo "$2 = $module:${2//-/_}" >>"$info/entry_points.txt"
			shift
			;;
		--needs) echo "Requires-Dist: $2" >>"$info/METADATA" ;;
		--published) date -u -d "$2" +%FT%T.000000Z >"$release/published" ;;
		--sdist) printf '%s\n' "$2" >"$release/build.py" ;;
		*) fail "make_python_package: unknown option $1" || return ;;
		esac
		shift 2
	done
}
