# Debian 12 has no MicroPython 1.25, so the builds ask the same mirror for Debian 13's packages, with
# package lists of their own that leave the system's alone. Each function works in the current folder.

MICROPYTHON=micropython_1.25.0+ds.orig.tar.xz
MICROPYTHON_SHA256=7b25be99a502f070b2de81dafc08da7051d992325d6e67daa9045a918fffdbea

apt13() {
    apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o "Dir::Etc::SourceParts=$PWD/none" \
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)" "$@"
}

# Its arguments are the kinds of package wanted: deb, deb-src or both.
fetch_lists() {
    mkdir -p lists/partial none
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$')
    for kind; do
        echo "$kind [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main"
    done >sources.list
    apt13 update
}

check_sha256() {
    echo "$2  $1" | sha256sum --check --quiet
}

# Leaves its source in ./micropython.
fetch_micropython() {
    apt13 source --download-only micropython
    check_sha256 "$MICROPYTHON" "$MICROPYTHON_SHA256"
    mkdir -p micropython
    tar xf "$MICROPYTHON" -C micropython --strip-components=1
}
