#!/bin/sh
# Builds firmware from Debian's packages alone, as DIRECTORY/BOARD.elf, and leaves alone
# what is up to date:  sh build.sh DIRECTORY BOARD...
set -eu
here=$(cd "$(dirname "$0")" && pwd)
. "$here/debian13.sh"
port=$here/port
mkdir -p "$1"
cd "$1"
shift
work=$PWD

recipe=$(cd "$here" && find build.sh debian13.sh port -type f | LC_ALL=C sort | xargs cat | cksum)

fetch_source() (
    mkdir -p download
    cd download
    fetch_lists deb-src
    fetch_micropython
    # From 1.26, a 30-bit float's two missing bits are copies of the next two. See port/Makefile.
    sed -i '/ - 0x80800000u) & ~3u};$/a num.u |= (num.u >> 2) & REFILLED_BITS;' micropython/py/obj.h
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

rm -rf source
mkdir source
for board; do
    [ -f "$board.recipe" ] && [ "$(cat "$board.recipe")" = "$recipe" ] && continue
    echo "Building $board" >&2
    [ -d source/micropython ] || fetch_source
    case $board in lx106 | xtensawin) [ -d source/libgcc ] || fetch_libgcc ;; esac
    rm -rf objects
    MAKEFLAGS= make -s -j"$(nproc)" -C "$port" MPY="$work/source/micropython" \
        LIBGCC_SRC="$work/source/libgcc" BOARD="$board" BUILD="$work/objects" >build.log 2>&1 ||
        { tail -30 build.log >&2; exit 1; }
    mv objects/firmware.elf "$board.elf"
    echo "$recipe" >"$board.recipe"
done
rm -rf download source objects build.log
