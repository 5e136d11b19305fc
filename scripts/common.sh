# What the scripts share. Source it from the top of the tree.
# shellcheck shell=sh disable=SC2034

BUILD_PACKAGES='autoconf automake pkg-config make gcc libc6-dev libhwloc-dev libjansson-dev
    check mpich libmpich-dev'
SANITIZE='-g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all'

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

can_be_root() {
    [ "$(id -u)" -eq 0 ] || { command -v sudo >/dev/null && sudo true; }
}

# Where there is no apt, check by name what any build needs.
require_build_tools() {
    missing=''
    for tool in autoreconf automake pkg-config make cc; do
        command -v "$tool" >/dev/null || missing="$missing $tool"
    done
    command -v "${MPICC:-mpicc}" >/dev/null || missing="$missing ${MPICC:-mpicc}"
    for library in hwloc jansson; do
        pkg-config --exists "$library" 2>/dev/null || missing="$missing $library"
    done
    [ -z "$missing" ] || die "there is no apt-get to install with, and these are missing:$missing"
}

# Install those of the named Debian packages that are not there yet.
install_packages() {
    command -v apt-get >/dev/null || { require_build_tools; return; }
    missing=''
    for package; do
        [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    can_be_root || die "without root or sudo, these packages cannot be installed:$missing"
    echo "Installing$missing"
    as_root apt-get update -qq
    # shellcheck disable=SC2086  # a list of names
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
        $missing >/dev/null
}

# configure_in NAME OPTION...: set up build/NAME, unless it has these options already.
configure_in() (
    directory=build/$1
    shift
    [ -x configure ] || autoreconf -i
    mkdir -p "$directory"
    cd "$directory" || exit
    [ "$(cat options 2>/dev/null)" = "$PWD $*" ] && [ -f Makefile ] && exit
    [ ! -f Makefile ] || make -s clean
    ../../configure -q "$@" && echo "$PWD $*" >options
)

# build_in NAME OPTION...
build_in() {
    echo "Building in build/$1"
    configure_in "$@"
    make -s -j"$(nproc)" -C "build/$1" >/dev/null
}

# Debian names each MPI's tools apart; elsewhere, take those on the PATH.
choose_mpi() {
    if [ -z "${MPICC-}" ] && command -v mpicc.mpich >/dev/null; then
        MPICC=mpicc.mpich MPIEXEC=mpiexec.hydra
    fi
    MPICC=${MPICC:-mpicc} MPIEXEC=${MPIEXEC:-mpiexec}
}

passed=0 failed=0 skipped=0

skip() {
    echo "SKIPPED: $*"
    skipped=$((skipped + 1))
}

# The N of "N WORD" in the last line of the latest output, or 0.
last_count() {
    tail -n 1 build/tally.log | grep -oE "[0-9]+ $1" | awk '{ n += $1 } END { print n + 0 }'
}

# tally TITLE COMMAND...: run tests, and add up the counts in their last line.
tally() {
    printf '\n== %s\n' "$1"
    shift
    { "$@" 2>&1 && echo 0 >build/tally.status || echo $? >build/tally.status; } | tee build/tally.log
    passed=$((passed + $(last_count passed)))
    skipped=$((skipped + $(last_count skipped)))
    failures=$(last_count '(failed|error)')
    case $(cat build/tally.status) in
    0) ;;
    77) skipped=$((skipped + 1)) ;;
    *) failed=$((failed + (failures > 0 ? failures : 1))) ;;
    esac
}

# end_to_end BUILD MPICC MPIEXEC [FILE]...
end_to_end() {
    title="end to end, $1" program=build/$1/bindcheck wrapper=$2 launcher=$3
    shift 3
    tally "$title${1:+: $*}" \
        env BINDCHECK="$program" MPICC="$wrapper" MPIEXEC="$launcher" tests/e2e/run "$@"
}

conclude() {
    printf '\n%d passed, %d failed, %d skipped\n' "$passed" "$failed" "$skipped"
    [ "$failed" -eq 0 ]
}
