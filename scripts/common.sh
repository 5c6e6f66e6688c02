# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the repository's root. Each install_* step does only what is missing.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
cache=${XTKIT_CACHE:-$HOME/.cache/xtkit}
venv=$cache/venv

step() {
    printf '\n== %s\n' "$*" >&2
}

apt_get() {
    local as_root=()

    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"
}

install_packages() {
    local package missing=()

    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so install your system's equivalents of: $*" >&2
        return
    fi
    for package; do
        [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | head -1)" = installed ] ||
            missing+=("$package")
    done
    [ ${#missing[@]} = 0 ] && return
    step "Installing ${missing[*]}"
    apt_get update
    apt_get install -y --no-install-recommends "${missing[@]}"
}

install_build_tools() {
    install_packages gcc libc6-dev meson ninja-build pkg-config libavro-dev libbz2-dev libcurl4-openssl-dev \
        libdeflate-dev libglib2.0-dev libjson-glib-dev liblz4-dev libmicrohttpd-dev libsnappy-dev libssl-dev libyaml-dev \
        libzstd-dev
}

# install_python REQUIREMENTS: adds the file's packages to the virtual environment.
install_python() {
    local stamp
    stamp=$venv/installed-$(sha256sum <"$1" | cut -c1-16)

    [ -f "$stamp" ] && "$venv/bin/python" -c '' && return
    install_packages python3-venv ca-certificates
    step "Installing the Python packages of $1 in $venv"
    "$venv/bin/python" -m pip --version >/dev/null 2>&1 || python3 -m venv --clear "$venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$1"
    touch "$stamp"
}

# Spark 3.5 supports Java 17. Where the system has dropped that, it gets the default Java.
install_java() {
    compgen -G '/usr/lib/jvm/java-17-*/bin/java' >/dev/null && return
    if command -v apt-cache >/dev/null; then
        apt_get update
        if apt-cache show openjdk-17-jre-headless 2>/dev/null | grep '^Package:' >/dev/null; then
            install_packages openjdk-17-jre-headless
            return
        fi
    fi
    install_packages default-jre-headless
}

install_jars() {
    local artifact name version

    for artifact in $(<tests/interop/jars.txt); do
        IFS=: read -r _ name version <<<"$artifact"
        [ -f "$cache/jars/$name-$version.jar" ] && continue
        command -v mvn >/dev/null || install_packages maven
        step "Fetching $artifact"
        mkdir -p "$cache/jars/incoming"
        (cd "$cache" && mvn --quiet --batch-mode dependency:copy -Dartifact="$artifact" -DoutputDirectory=jars/incoming)
        mv "$cache/jars/incoming/$name-$version.jar" "$cache/jars/"
    done
}

# install_conda NAME PACKAGE=VERSION: puts a program of conda-forge in $cache/servers/NAME/bin.
install_conda() {
    local folder=$cache/servers/$1

    [ -f "$folder/installed-$2" ] && return
    if ! command -v micromamba >/dev/null; then
        echo "$2 comes from conda-forge, so install micromamba first: https://mamba.readthedocs.io" >&2
        return 1
    fi
    step "Installing $2 in $folder"
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$2"
    touch "$folder/installed-$2"
}

# on_loopback COMMAND...: becomes the command, in a network namespace that has only loopback.
on_loopback() {
    local as_root=()

    [ "$(id -u)" = 0 ] || as_root=(--map-root-user)
    # shellcheck disable=SC2016 # the inner shell expands them
    exec unshare --net "${as_root[@]}" bash -c 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"' - "$@"
}

# install_libraries FOLDER GROUP:ARTIFACT:VERSION[:CLASSIFIER]...: these jars, and those that they need, in FOLDER/lib.
install_libraries() {
    local folder=$1 artifact group name version classifier dependencies=

    shift
    [ -d "$folder/lib" ] && [ "$(cat "$folder/installed" 2>/dev/null)" = "$*" ] && return
    command -v mvn >/dev/null || install_packages maven
    step "Fetching $*"
    for artifact; do
        IFS=: read -r group name version classifier <<<"$artifact"
        dependencies+="<dependency><groupId>$group</groupId><artifactId>$name</artifactId><version>$version</version>"
        dependencies+="${classifier:+<classifier>$classifier</classifier>}</dependency>"
    done
    mkdir -p "$folder"
    rm -rf "${folder:?}/lib"
    echo "<project><modelVersion>4.0.0</modelVersion><groupId>xtkit</groupId><artifactId>server</artifactId>
        <version>1</version><dependencies>$dependencies</dependencies></project>" >"$folder/pom.xml"
    mvn --quiet --batch-mode -f "$folder/pom.xml" dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory=lib
    echo "$*" >"$folder/installed"
}

# configure FOLDER [MESON_OPTION]...: a folder that exists keeps the options that are not given.
configure() {
    if [ -f "$1/build.ninja" ]; then
        meson setup --reconfigure "$@"
    else
        meson setup "$@"
    fi
}

# side_by_side FIRST SECOND: runs two functions at once, and shows the second's output after the first's.
side_by_side() {
    local log first second status=0

    log=$(mktemp)
    "$1" &
    first=$!
    "$2" >"$log" 2>&1 &
    second=$!
    wait "$first" || status=$?
    wait "$second" || status=$?
    cat "$log"
    rm "$log"
    return "$status"
}
