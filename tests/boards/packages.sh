#!/bin/sh
# Installs what the emulated boards and their tests need from Debian 12, unless it is there.
set -eu
packages="
    make python3 xz-utils debian-archive-keyring mtools
    qemu-system-arm qemu-system-misc
    gcc-arm-none-eabi libnewlib-arm-none-eabi
    gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf
    gcc-xtensa-lx106 picolibc-xtensa-lx106-elf
    cmake gcc libc6-dev bzip2
    dataset-fashion-mnist
"
# Debian's npm conflicts with a Node.js from anywhere else, which brings its own.
command -v npm >/dev/null || packages="$packages nodejs npm"

command -v apt-get >/dev/null || {
    echo "The emulated boards are built from Debian 12's packages, and this system has no apt-get." >&2
    exit 1
}
missing=
for package in $packages; do
    [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
        missing="$missing $package"
done
# build.sh downloads sources, for which apt needs its lists even when nothing is missing.
[ -z "$missing" ] && [ -n "$(apt-get indextargets)" ] && exit

[ "$(id -u)" = 0 ] && as_root= || as_root=sudo
$as_root apt-get -qq update
$as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $missing
