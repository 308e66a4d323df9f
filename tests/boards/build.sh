#!/bin/sh
# Builds firmware from Debian's packages alone, as DIRECTORY/BOARD.elf, and leaves alone
# what is up to date:  sh build.sh DIRECTORY BOARD...
set -eu
port=$(cd "$(dirname "$0")/port" && pwd)
mkdir -p "$1/source"
cd "$1"
shift
work=$PWD

tarball=micropython_1.25.0+ds.orig.tar.xz
checksum=7b25be99a502f070b2de81dafc08da7051d992325d6e67daa9045a918fffdbea
recipe=$(cd "$port" && find . -type f | LC_ALL=C sort | xargs cat | cksum)

# Debian 12 has no MicroPython 1.25, so ask the same mirror for Debian 13's source package, with
# package lists of our own that leave the system's alone.
fetch_micropython() (
    mkdir -p download/lists/partial download/none download/micropython
    cd download
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$')
    keys=/usr/share/keyrings/debian-archive-keyring.gpg
    echo "deb-src [signed-by=$keys] $mirror trixie main" >sources.list
    set -- -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o "Dir::Etc::SourceParts=$PWD/none" \
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)"
    apt-get "$@" update
    apt-get "$@" source --download-only micropython
    echo "$checksum  $tarball" | sha256sum --check --quiet
    tar xf "$tarball" -C micropython --strip-components=1
    mv micropython ../source
)

fetch_libgcc() (
    mkdir -p download/libgcc
    cd download
    apt-get -qq -o "APT::Sandbox::User=$(id -un)" download gcc-12-source
    dpkg-deb --fsys-tarfile gcc-12-source_*.deb | tar xO --wildcards '*/gcc-12*.tar.xz' |
        tar xJ -C libgcc --wildcards --transform 's,.*/,,' '*/libgcc/config/xtensa/*.S'
    mv libgcc ../source
)

for board; do
    [ -f "$board.recipe" ] && [ "$(cat "$board.recipe")" = "$recipe" ] && continue
    echo "Building $board" >&2
    [ -d source/micropython ] || fetch_micropython
    case $board in lx106 | xtensawin) [ -d source/libgcc ] || fetch_libgcc ;; esac
    rm -rf objects
    MAKEFLAGS= make -s -j"$(nproc)" -C "$port" MPY="$work/source/micropython" \
        LIBGCC_SRC="$work/source/libgcc" BOARD="$board" BUILD="$work/objects" >build.log 2>&1 ||
        { tail -30 build.log >&2; exit 1; }
    mv objects/firmware.elf "$board.elf"
    echo "$recipe" >"$board.recipe"
done
rm -rf download objects build.log
