#!/bin/sh
# Builds MicroPython's own port for the Raspberry Pi Pico, and fetches an emulator for it, unless
# they are up to date:  sh build.sh DIRECTORY
set -eu
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../debian13.sh"
mkdir -p "$1"
cd "$1"

recipe=$(cat "$here/build.sh" "$here/../debian13.sh" | cksum)
[ -f recipe ] && [ "$(cat recipe)" = "$recipe" ] && exit

# The file names pin each upstream version, and leave Debian room for its fixes.
fetch_sources() {
    fetch_lists deb deb-src
    fetch_micropython
    apt13 source --download-only mbedtls
    tar xf mbedtls_3.6.*.orig.tar.bz2 -C micropython/lib/mbedtls --strip-components=1
    apt13 download pico-sdk-source tinyusb-source
    dpkg-deb --extract pico-sdk-source_2.1.1-*.deb debs
    dpkg-deb --extract tinyusb-source_0.18.0+*.deb debs
    cp -a debs/usr/src/pico-sdk debs/usr/src/tinyusb micropython/lib
}

build_firmware() {
    # Debian lacks micropython-lib, which gives the Pico only onewire, ds18x20, dht and neopixel.
    touch micropython/lib/micropython-lib/README.md
    sed -i '/^require(/d' micropython/ports/rp2/boards/manifest.py
    # The SDK's one C++ file is unused, and would need a libstdc++ of 1.5 GB.
    : >micropython/lib/pico-sdk/src/rp2_common/pico_cxx_options/new_delete.cpp
    echo '!<arch>' >libstdc++.a

    export MAKEFLAGS="-s -j$(nproc)"
    make -C micropython/mpy-cross COPT=-O0 &&
        cmake -S micropython/ports/rp2 -B objects -DMICROPY_BOARD=RPI_PICO -DPICO_NO_PICOTOOL=1 \
            -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY -DCMAKE_EXE_LINKER_FLAGS="-L$PWD" &&
        make -C objects
}

# Its arguments are a name, a version and a checksum. None of the package's scripts is run.
fetch_npm_package() {
    npm pack --loglevel=error "$1@$2" >/dev/null
    check_sha256 "$1-$2.tgz" "$3"
    mkdir -p "node_modules/$1"
    tar xf "$1-$2.tgz" -C "node_modules/$1" --strip-components=1
}

# rp2350js has the boot ROM too. Of its dependencies, the emulator itself needs only uf2.
fetch_emulator() {
    fetch_npm_package rp2350js 2.0.1 406baa4fb1b072c8b795f147b05b01ec42a0945c62ea5154164b5c57d8a1f368
    fetch_npm_package uf2 2.0.0 cdd186ef5924651066b2f36f9f54abf9ffcd012056ea8365ad58f1d2c0246fe0
}

echo "Building the Pico" >&2
rm -rf recipe node_modules work
mkdir work
(
    cd work
    fetch_emulator
    fetch_sources
    build_firmware >build.log 2>&1 || { tail -30 build.log >&2; exit 1; }
    mv objects/firmware.bin node_modules ..
)
rm -rf work
echo "$recipe" >recipe
