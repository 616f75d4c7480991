# shellcheck shell=bash
# The recordings of emulated machines: see fixtures/lab/README.md.

# lab_recordings: unpacks them into this folder, each machine's in a folder of its own.
lab_recordings() {
	cp -r "$TESTS"/fixtures/lab/*/ .
	zstd -qd --rm {arm64,i386,s390x,x86_64}*/*.zst
}
